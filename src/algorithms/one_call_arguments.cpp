// Checks the arguments of the one-call functions, and makes a spec and a call of them.
#include <cstring>
#include <limits>

#include "algorithms/one_call.hpp"
#include "model/limits.hpp"
#include "model/rules.hpp"
#include "model/spec_rules.hpp"

namespace cccl_c::one_call {
namespace {

// The bits of the value that `op` leaves any other unchanged with, in the low bytes.
uint64_t identity(cccl_op_kind_t op, const Type& type) {
  if (op == CCCL_EQUAL_TO) return 1;
  if (op == CCCL_BIT_AND) return type.kind == CCCL_BOOLEAN ? 1 : ~uint64_t{0};
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double value = op == CCCL_MINIMUM                                ? kInfinity
                       : op == CCCL_MAXIMUM                              ? -kInfinity
                       : op == CCCL_MULTIPLIES || op == CCCL_LOGICAL_AND ? 1
                                                                         : 0;
  if (type.kind == CCCL_BOOLEAN) return value > 0 ? 1 : 0;
  uint64_t bits = 0;
  // Conversion saturates, which turns an infinity into an integer's limit.
  cpu::with_primitive(type, [&]<class T>(T) {
    const T converted = cccl_rt::convert<T>(value);
    std::memcpy(&bits, &converted, sizeof converted);
  });
  return bits;
}

void check_builtin(cccl_op_kind_t op, const Algorithm& algorithm, std::string_view argument) {
  const Description& description = algorithm.description;
  check_op_kind(op, description.operators.front().role, description.name, argument);
  if (op > CCCL_STATEFUL) return;
  if (argument == "order") {  // a cccl_sort_order_t has the same two values
    throw invalid(
        argument,
        "is {} (or {}, which has the same value), but this function takes a built-in comparison",
        op == CCCL_STATELESS ? "CCCL_ASCENDING" : "CCCL_DESCENDING", name_of(op))
        .hint(
            "use CCCL_LESS for ascending order or CCCL_GREATER for descending; for an operator of "
            "your own, use cccl_device_{}_build",
            description.name);
  }
  throw invalid(argument, "is {}, but this function takes built-in operators only", name_of(op))
      .hint("for an operator of your own, use cccl_device_{}_build", description.name);
}

void check_segments(const std::optional<Segments>& segments, Problems& problems) {
  if (!segments) return;
  problems.check([&] {
    check_enum(segments->type, CCCL_BFLOAT16, "offset_type", "cccl_type_enum");
    if (const Type type = Type::primitive(segments->type); !type.is_integer()) {
      throw refusal(CCCL_ERROR_TYPE_MISMATCH, "offset_type", "is {}, but an offset is an integer",
                    type.facts().name)
          .hint("pass CCCL_INT64 or CCCL_INT32, and offsets of that type");
    }
  });
  problems.check([&] { check_item_count(segments->count, "num_segments", true); });
}

// The offsets follow the other iterators.
void run_in_segments(const Algorithm& algorithm, Spec spec, Call call, Names names,
                     const std::optional<Segments>& segments) {
  if (segments) {
    const Slot starts = algorithm.description.offsets;
    spec.iterators.resize(starts + 2, {Type::primitive(segments->type)});
    call.iterators.at(starts) = const_cast<void*>(segments->offsets);
    call.shape.count = segments->count;
    names.at(starts) = names.at(starts + 1) = "offsets";
  }
  run(algorithm, spec, std::move(call), names);
}

}  // namespace

void check_primitive(cccl_type_enum type, std::string_view argument) {
  check_enum(type, CCCL_BFLOAT16, argument, "cccl_type_enum");
  if (type == CCCL_STORAGE) {
    throw invalid(argument, "is CCCL_STORAGE, but this function takes primitive types only")
        .hint("for structs, use the cccl_device_ functions with your own operator or iterator");
  }
}

void fold(const Algorithm& algorithm, const FoldArguments& given, bool needs_init,
          uint64_t options) {
  Problems problems;
  problems.check([&] { check_item_count(given.n, "n", true); });
  check_segments(given.segments, problems);
  const bool has_type = problems.check([&] { check_primitive(given.type, "type"); });
  problems.check([&] {
    check_builtin(given.op, algorithm, "op");
    if (!has_type) return;
    check_op_fits(given.op, Role::fold, {{Type::primitive(given.type)}}, algorithm.description.name,
                  "op");
  });
  problems.raise_if_any();

  const Type type = Type::primitive(given.type);
  const uint64_t neutral = identity(given.op, type);
  const void* init = given.init == nullptr && needs_init ? &neutral : given.init;
  // With segments, one build serves every form.
  const bool builds_form = !given.segments;
  run_in_segments(algorithm,
                  {.description = &algorithm.description,
                   .iterators = {{type}, {type}},
                   .operators = {{given.op}},
                   .init = type,
                   .init_kind = builds_form && init == nullptr ? CCCL_NO_INIT : CCCL_VALUE_INIT,
                   .options = builds_form ? options : 0},
                  {.function = given.function,
                   .iterators = {const_cast<void*>(given.in), given.out},
                   .init = init,
                   .n = given.n,
                   .options = options,
                   .stream = given.stream},
                  {"in", "out"}, given.segments);
}

void sort(const Algorithm& algorithm, const SortArguments& given) {
  // Values move in the widest words that their size and address allow.
  const uint64_t low_bits = given.value_size | reinterpret_cast<uintptr_t>(given.values) | 16;
  const Type item{CCCL_STORAGE, given.value_size, low_bits & -low_bits};
  Problems problems;
  problems.check([&] { check_primitive(given.key_type, "key_type"); });
  problems.check([&] {
    if (given.values == nullptr) return;
    if (given.value_size == 0) {
      throw invalid("value_size", "is 0, but values is not NULL")
          .hint("pass the size of one value in bytes, or NULL to sort keys only");
    }
    if (given.value_size > limits::kElementBytes) {
      throw refusal(CCCL_ERROR_UNSUPPORTED, "value_size", "is {}, but the limit is {} bytes",
                    given.value_size, limits::kElementBytes)
          .hint("sort indices as the values, and look up the large values by them");
    }
  });
  problems.check([&] { check_item_count(given.n, "n", true); });
  check_segments(given.segments, problems);
  problems.check([&] { check_builtin(given.order, algorithm, "order"); });
  problems.raise_if_any();

  const Iterator key_array{Type::primitive(given.key_type)};
  const Iterator item_array = given.values != nullptr ? Iterator{item} : Iterator::absent();
  run_in_segments(algorithm,
                  {.description = &algorithm.description,
                   .iterators = {key_array, item_array, key_array, item_array},
                   .operators = {{given.order}}},
                  {.function = given.function,
                   .iterators = {given.keys, given.values, given.keys, given.values},
                   .n = given.n,
                   .stream = given.stream},
                  {"keys", "values", "keys", "values"}, given.segments);
}

void search(const Algorithm& algorithm, const SearchArguments& given, uint64_t mode) {
  Problems problems;
  problems.check([&] { check_item_count(given.n, "n", true); });
  problems.check([&] { check_item_count(given.num_values, "num_values", true); });
  problems.check([&] { check_primitive(given.type, "type"); });
  problems.check([&] {
    check_builtin(given.order, algorithm, "order");
    if (given.order == CCCL_LESS || given.order == CCCL_GREATER) return;
    throw invalid("order", "is {}, which is not a strict ordering", name_of(given.order))
        .hint("use CCCL_LESS for ascending data, or CCCL_GREATER for descending data");
  });
  problems.raise_if_any();

  const Iterator array{Type::primitive(given.type)};
  run(algorithm,
      {.description = &algorithm.description,
       .iterators = {array, array, {Type::primitive(CCCL_INT64)}},
       .operators = {{given.order}},
       .options = mode},
      {.function = given.function,
       .iterators = {const_cast<void*>(given.sorted), const_cast<void*>(given.values), given.out},
       .n = given.n,
       .shape = {.count = given.num_values},
       .stream = given.stream},
      {"sorted", "values", "out"});
}

}  // namespace cccl_c::one_call
