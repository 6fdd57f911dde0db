#include "algorithms/one_call.hpp"
#include "algorithms/merge_sort/merge_sort.hpp"

namespace cccl_c::merge_sort {

void sort_in_one_call(void* keys, cccl_type_enum key_type, void* values, size_t value_size,
                      uint64_t n, cccl_op_kind_t order, cccl_stream_t stream) {
  one_call::sort(algorithm,
                 {"cccl_merge_sort", keys, key_type, values, value_size, n, order, stream});
}

}  // namespace cccl_c::merge_sort
