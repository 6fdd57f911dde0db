#include "model/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace cccl_c {
namespace {

constexpr auto kPrimitives = [] {
  std::array<Type, kTypeFacts.size()> all;
  for (size_t i = 0; i < all.size(); ++i) all[i] = Type::primitive(static_cast<cccl_type_enum>(i));
  return all;
}();

const Type& common_type(const Type& a, const Type& b) {
  if (a.kind == CCCL_FLOAT64 || b.kind == CCCL_FLOAT64) return kPrimitives[CCCL_FLOAT64];
  if (a.facts().is_float || b.facts().is_float) return kPrimitives[CCCL_FLOAT32];
  return kPrimitives[a.size == 8 || b.size == 8 ? CCCL_UINT64 : CCCL_UINT32];
}

}  // namespace

const char* name_of(cccl_op_kind_t kind) {
  static constexpr std::array kNames{
      "CCCL_STATELESS",    "CCCL_STATEFUL",    "CCCL_PLUS",       "CCCL_MINUS",
      "CCCL_MULTIPLIES",   "CCCL_DIVIDES",     "CCCL_MODULUS",    "CCCL_EQUAL_TO",
      "CCCL_NOT_EQUAL_TO", "CCCL_GREATER",     "CCCL_LESS",       "CCCL_GREATER_EQUAL",
      "CCCL_LESS_EQUAL",   "CCCL_LOGICAL_AND", "CCCL_LOGICAL_OR", "CCCL_LOGICAL_NOT",
      "CCCL_BIT_AND",      "CCCL_BIT_OR",      "CCCL_BIT_XOR",    "CCCL_BIT_NOT",
      "CCCL_IDENTITY",     "CCCL_NEGATE",      "CCCL_MINIMUM",    "CCCL_MAXIMUM"};
  static_assert(kNames.size() == CCCL_MAXIMUM + 1);
  return kNames.at(kind);
}

const char* name_of(cccl_init_kind_t kind) {
  return std::array{"CCCL_VALUE_INIT", "CCCL_FUTURE_VALUE_INIT", "CCCL_NO_INIT"}.at(kind);
}

const RoleFacts& facts_of(Role role) {
  static constexpr auto kFacts = std::to_array<RoleFacts>({
      {"operator", "const T* left, const T* right, T* result", 3, false},
      {"comparator", "const T* left, const T* right, bool* result", 3, true},
      {nullptr, "State* state, const uint64_t* count", 2, false},
      {nullptr, "State* state, T* result", 2, false},
      {nullptr, "State* state, const T* value", 2, false},
      {"operator", "const T* input, R* result", 2, false},
      {"operator", "const T* first, const U* second, R* result", 3, false},
      {"predicate", "const T* element, bool* result", 2, true},
      {"operator", "const T* earlier, const T* later, bool* result", 3, true},
      {"operator", "T* element", 1, false},
      {"comparator", "const T* left, const T* right, bool* result", 3, true},
  });
  return kFacts.at(static_cast<size_t>(role));
}

int Function::arity() const { return facts_of(role).arity + static_cast<int>(stateful); }

std::string Function::label() const {
  const char* noun = facts_of(role).noun;
  return fmt::format("{} \"{}\"", noun != nullptr ? noun : argument.c_str(), name);
}

bool Signature::has_struct() const {
  return std::ranges::any_of(operands, &Type::is_struct) || (result && result->is_struct());
}

const Type& Spec::working_type(Slot slot) const {
  if (slot == kInit) return init;
  const IteratorParameter& parameter = description->iterators[slot];
  if (parameter.element == Element::position) return kPrimitives[CCCL_INT64];
  if (parameter.works_as == kCommonType) {
    const Type& own = iterators[slot].value;
    return own.is_struct() || init.is_struct() ? own : common_type(own, init);
  }
  if (parameter.works_as == kInit) return init;
  return iterators[parameter.works_as != kNoSlot ? parameter.works_as : slot].value;
}

Signature Spec::signature(Slot op) const {
  const OperatorParameter& parameter = description->operators[op];
  const Type& operand = working_type(parameter.operand);
  const Type truth = Type::primitive(CCCL_BOOLEAN);
  switch (parameter.role) {
    case Role::fold: return {{operand, operand}, operand};
    case Role::unary: return {{operand}, working_type(parameter.result)};
    case Role::binary:
      return {{operand, working_type(parameter.second)}, working_type(parameter.result)};
    case Role::predicate: return {{operand}, truth};
    case Role::visitor: return {{operand}};
    default: return {{operand, operand}, truth};
  }
}

bool Spec::divides_integers(Slot op) const {
  const Operator& built = operators[op];
  return !built.function && (built.kind == CCCL_DIVIDES || built.kind == CCCL_MODULUS) &&
         !working_type(description->operators[op].operand).facts().is_float;
}

Slot Spec::input_of(Slot op) const {
  const Slot operand = description->operators[op].operand;
  const auto slots = slots_of(iterators);
  return *std::ranges::find_if(slots, [&](Slot slot) {
    return slot == operand || description->iterators[slot].works_as == operand;
  });
}

bool Recipe::is_debug() const { return std::ranges::find(flags, kDebugFlag) != flags.end(); }

std::vector<const Function*> Spec::functions() const {
  std::vector<const Function*> all;
  for (const Operator& op : operators) {
    if (op.function) all.push_back(&*op.function);
  }
  for (const Iterator& iterator : iterators) {
    if (!iterator.custom) continue;
    all.push_back(&iterator.custom->advance);
    all.push_back(&iterator.custom->dereference);
  }
  return all;
}

const Function* Spec::first_host_function() const {
  const std::vector<const Function*> all = functions();
  const auto found = std::ranges::find_if(all, &Function::is_host);
  return found != all.end() ? *found : nullptr;
}

}  // namespace cccl_c
