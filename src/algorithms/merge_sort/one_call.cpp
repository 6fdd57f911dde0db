#include "algorithms/one_call.hpp"
#include "algorithms/merge_sort/merge_sort.hpp"
#include "model/rules.hpp"

namespace cccl_c::merge_sort {

void sort_in_one_call(void* keys, cccl_type_enum key_type, void* values, size_t value_size,
                      uint64_t n, cccl_op_kind_t order, cccl_stream_t stream) {
  // Values move in the widest words that their size and address allow.
  const uint64_t low_bits = value_size | reinterpret_cast<uintptr_t>(values) | 16;
  const Type item{CCCL_STORAGE, value_size, low_bits & -low_bits};
  Problems problems;
  problems.check([&] { one_call::check_primitive(key_type, "key_type"); });
  problems.check([&] {
    if (values == nullptr) return;
    if (value_size == 0) {
      throw invalid("value_size", "is 0, but values is not NULL")
          .hint("pass the size of one value in bytes, or NULL to sort keys only");
    }
    check_type(item, "value_size");
  });
  problems.check([&] { check_item_count(n, "n", true); });
  problems.check([&] { one_call::check_builtin(order, algorithm, "order"); });
  problems.raise_if_any();

  const Iterator key_array{Type::primitive(key_type)};
  const Iterator item_array = values != nullptr ? Iterator{item} : Iterator::absent();
  one_call::run(algorithm,
                {.description = &algorithm.description,
                 .iterators = {key_array, item_array, key_array, item_array},
                 .operators = {{order}}},
                {.function = "cccl_merge_sort",
                 .iterators = {keys, values, keys, values},
                 .n = n,
                 .stream = stream},
                {"keys", "values", "keys", "values"});
}

}  // namespace cccl_c::merge_sort
