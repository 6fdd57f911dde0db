#include "model/spec_rules.hpp"

#include <algorithm>

#include "model/rules.hpp"

namespace cccl_c {
namespace {

bool is_one_of(cccl_op_kind_t kind, std::initializer_list<cccl_op_kind_t> kinds) {
  return std::ranges::find(kinds, kind) != kinds.end();
}

bool is_unary(cccl_op_kind_t kind) {
  return is_one_of(kind, {CCCL_LOGICAL_NOT, CCCL_BIT_NOT, CCCL_IDENTITY, CCCL_NEGATE});
}

// The last two only on CCCL_BOOLEAN.
bool is_associative(cccl_op_kind_t kind) {
  return is_one_of(kind, {CCCL_PLUS, CCCL_MULTIPLIES, CCCL_LOGICAL_AND, CCCL_LOGICAL_OR,
                          CCCL_BIT_AND, CCCL_BIT_OR, CCCL_BIT_XOR, CCCL_MINIMUM, CCCL_MAXIMUM,
                          CCCL_EQUAL_TO, CCCL_NOT_EQUAL_TO});
}

Error cannot_fold(cccl_op_kind_t kind, const char* fault, std::string_view algorithm,
                  std::string_view argument) {
  return invalid(argument, "is {}, which {}; {} needs an associative operator of two operands",
                 name_of(kind), fault, algorithm)
      .hint(
          "use CCCL_PLUS, CCCL_MULTIPLIES, CCCL_MINIMUM, CCCL_MAXIMUM, or a logical or bitwise "
          "and, or, xor");
}

template <class... Args>
Error mismatch(std::string_view argument, fmt::format_string<Args...> format,
               Args&&... args) noexcept {
  return refusal(CCCL_ERROR_TYPE_MISMATCH, argument, format, std::forward<Args>(args)...);
}

bool converts(const Type& from, const Type& to) {
  return from.is_struct() || to.is_struct() ? from.same_bytes_as(to) : true;
}

void check_elements(const Spec& spec, Slot slot) {
  const IteratorParameter& parameter = spec.description->iterators[slot];
  const Iterator& iterator = spec.iterators[slot];
  const Type& given = iterator.value;
  const Type& working = spec.working_type(slot);
  if (parameter.element == Element::flag && given.is_struct()) {
    throw mismatch(parameter.name, "has type {}, but a flag is a primitive", given)
        .hint("pass numbers or booleans, or test the struct with a predicate");
  }
  if (parameter.element == Element::position) {
    if (given.is_integer()) return;
    throw mismatch(parameter.name, "has type {}, but a position is an integer", given)
        .hint("give it value_type CCCL_INT64 or CCCL_INT32, and memory of that type");
  }
  if (parameter.element == Element::counter && iterator.custom) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, parameter.name,
                  "is an iterator, which cannot be added to")
        .hint("pass a pointer to the counters");
  }
  if ((parameter.element == Element::count || parameter.element == Element::counter) &&
      (!given.is_integer() || given.size < 4)) {
    throw mismatch(parameter.name, "has type {}, but a count is a 32- or 64-bit integer", given)
        .hint("give it value_type CCCL_INT64, and memory of that size");
  }
  if (!converts(given, working)) {
    throw mismatch(parameter.name, "has type {}, but the {} is {}", given, parameter.noun, working)
        .hint(
            "only primitive types convert; a struct needs the same size throughout, or an "
            "iterator that transforms it");
  }
  if (parameter.access == Access::write && iterator.custom && !given.same_bytes_as(working)) {
    throw mismatch(parameter.name, "is an iterator over {}, but it receives the {}, which is {}",
                   given, parameter.noun, working)
        .hint("give it value_type {}, and convert in its dereference", working);
  }
}

// Whether the spec has the shape that reading a build's arguments would have given it.
bool is_consistent(const Spec& spec) {
  const Description& description = *spec.description;
  const auto is_plain = [](const Function& function, Role role) {
    return function.role == role && !function.stateful;
  };
  std::optional<bool> lacks_optional;
  for (const Slot slot : slots_of(spec.iterators)) {
    const IteratorParameter& parameter = description.iterators[slot];
    const Iterator& iterator = spec.iterators[slot];
    const bool absent = iterator.is_absent();
    if (parameter.if_absent != nullptr && !lacks_optional) lacks_optional = absent;
    if (absent != (parameter.if_absent != nullptr && lacks_optional == true)) return false;
    if (iterator.custom && (absent || !is_plain(iterator.custom->advance, Role::advance) ||
                            !is_plain(iterator.custom->dereference, dereference_role(parameter)))) {
      return false;
    }
  }
  for (const Slot slot : slots_of(spec.operators)) {
    const Operator& op = spec.operators[slot];
    const bool stateful = op.kind == CCCL_STATEFUL;
    const bool needs_code = op.kind <= CCCL_STATEFUL || spec.signature(slot).has_struct();
    if (needs_code != op.function.has_value() || stateful != (op.state.size != 0)) return false;
    if (op.function && (op.function->role != description.operators[slot].role ||
                        op.function->stateful != stateful)) {
      return false;
    }
  }
  return description.takes_init || spec.init_kind == CCCL_NO_INIT;
}

}  // namespace

bool gives_truth(cccl_op_kind_t kind) { return kind >= CCCL_EQUAL_TO && kind <= CCCL_LOGICAL_NOT; }

void check_op_kind(cccl_op_kind_t kind, Role role, std::string_view algorithm,
                   std::string_view argument) {
  check_enum(kind, CCCL_MAXIMUM, argument, "cccl_op_kind_t");
  if (kind <= CCCL_STATEFUL) return;
  switch (role) {
    case Role::fold:
      if (is_associative(kind)) return;
      throw cannot_fold(kind, is_unary(kind) ? "is unary" : "is not associative", algorithm,
                        argument);
    case Role::comparator:
      if (kind == CCCL_LESS || kind == CCCL_GREATER) return;
      throw invalid(argument, "is {}, which is not a strict ordering", name_of(kind))
          .hint("use CCCL_LESS or CCCL_GREATER; equal keys keep their order anyway");
    case Role::search:
      if (gives_truth(kind) && !is_unary(kind)) return;
      throw invalid(argument, "is {}, which does not compare two operands", name_of(kind))
          .hint("use CCCL_LESS for ascending data, or CCCL_GREATER for descending data");
    case Role::unary:
    case Role::predicate:
      if (is_unary(kind)) return;
      throw invalid(argument, "is {}, which takes two operands, but {} gives it one", name_of(kind),
                    algorithm)
          .hint("use {}, or pass a function of your own",
                role == Role::unary
                    ? "CCCL_NEGATE, CCCL_BIT_NOT, CCCL_IDENTITY or CCCL_LOGICAL_NOT"
                    : "CCCL_LOGICAL_NOT to select zeros or CCCL_IDENTITY to select true booleans");
    case Role::binary:
    case Role::equality:
      if (!is_unary(kind)) return;
      throw invalid(argument, "is {}, which is unary, but {} gives it two operands", name_of(kind),
                    algorithm)
          .hint("use a kind of two operands, such as {}",
                role == Role::binary ? "CCCL_PLUS" : "CCCL_EQUAL_TO");
    default:
      throw invalid(argument, "is {}, but no built-in operator changes an element in place",
                    name_of(kind))
          .hint("pass a function of your own, or use a transform whose output is its input");
  }
}

void check_op_fits(cccl_op_kind_t kind, Role role, const Signature& signature,
                   std::string_view algorithm, std::string_view argument) {
  if (kind <= CCCL_STATEFUL || signature.has_struct()) return;
  const Type& operand = signature.operands.front();
  const bool on_truth = operand.kind == CCCL_BOOLEAN;
  if (role == Role::fold && is_one_of(kind, {CCCL_EQUAL_TO, CCCL_NOT_EQUAL_TO}) && !on_truth) {
    throw cannot_fold(kind, "is not associative except on CCCL_BOOLEAN", algorithm, argument);
  }
  if (signature.operands.back() != operand) {
    throw mismatch(argument, "is {}, which needs operands of one type, but gets {} and {}",
                   name_of(kind), operand, signature.operands.back())
        .hint("nothing is converted here; pass a function of your own to mix types");
  }
  if (operand.facts().is_float &&
      is_one_of(kind, {CCCL_MODULUS, CCCL_BIT_AND, CCCL_BIT_OR, CCCL_BIT_XOR, CCCL_BIT_NOT})) {
    throw mismatch(argument, "is {}, which is not defined for {}", name_of(kind), operand)
        .hint("{}", kind == CCCL_MODULUS
                        ? "pass a function of your own that calls fmod"
                        : "to combine the bits, declare the data as an integer type of the same "
                          "size");
  }
  if (role == Role::fold || role == Role::equality || !signature.result) return;
  const Type result = gives_truth(kind) ? Type::primitive(CCCL_BOOLEAN) : operand;
  if (result == *signature.result) return;
  throw mismatch(argument, "is {}, which gives {} for {}, but the {} is {}", name_of(kind), result,
                 operand, role == Role::predicate ? "answer of a predicate" : "output",
                 *signature.result)
      .hint("nothing is converted here; {}",
            role == Role::predicate
                ? "pass a function of your own, such as one that compares with zero"
                : fmt::format("make the output {}, or pass a function of your own", result));
}

void check_types_fit(const Spec& spec, Problems& problems) {
  for (const Slot slot : slots_of(spec.iterators)) {
    problems.check([&] { check_elements(spec, slot); });
  }
  for (const Slot slot : slots_of(spec.operators)) {
    const OperatorParameter& parameter = spec.description->operators[slot];
    problems.check([&] {
      check_op_fits(spec.operators[slot].kind, parameter.role, spec.signature(slot),
                    spec.description->name, parameter.name);
    });
  }
}

void check_options(const Spec& spec, Problems& problems) {
  problems.check(
      [&] { check_enum(spec.determinism, CCCL_GPU_TO_GPU, "determinism", "cccl_determinism_t"); });
  problems.check(
      [&] { check_enum(spec.init_kind, CCCL_NO_INIT, "init_kind", "cccl_init_kind_t"); });
  if (spec.description->check_build != nullptr) spec.description->check_build(spec, problems);
}

void check_spec(const Spec& spec) {
  const Description& description = *spec.description;
  if (spec.iterators.size() != description.iterators.size() ||
      spec.operators.size() != description.operators.size() || !is_consistent(spec)) {
    throw invalid("build", "has parts that contradict each other");
  }
  check_type(spec.init, description.init_name);
  for (const Iterator& iterator : spec.iterators) {
    if (iterator.value != Iterator::absent().value) check_type(iterator.value, "value_type");
    if (iterator.custom) check_state(iterator.custom->state, "iterator");
  }
  for (const Slot slot : slots_of(spec.operators)) {
    const Operator& op = spec.operators[slot];
    const OperatorParameter& parameter = description.operators[slot];
    check_enum(op.kind, CCCL_MAXIMUM, parameter.name, "cccl_op_kind_t");
    if (!op.function) check_op_kind(op.kind, parameter.role, description.name, parameter.name);
    check_state(op.state, parameter.name);
  }
  for (const Function* function : spec.functions()) check_name(function->name, "name");
  Problems problems;
  check_types_fit(spec, problems);
  check_options(spec, problems);
  problems.raise_if_any();
}

}  // namespace cccl_c
