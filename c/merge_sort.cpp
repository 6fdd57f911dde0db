#include "algorithms/merge_sort/merge_sort.hpp"

#include <cccl/c/merge_sort.h>

#include "algorithms/one_call.hpp"
#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_merge_sort_build_result_t;

cccl_status_t cccl_merge_sort(void* keys, cccl_type_enum key_type, void* values, size_t value_size,
                              uint64_t n, cccl_op_kind_t order, cccl_stream_t stream) {
  const one_call::SortArguments arguments{__func__,   keys, key_type, values,
                                          value_size, n,    order,    stream};
  return guard(__func__, [&] { one_call::sort(merge_sort::algorithm, arguments); });
}

cccl_status_t cccl_device_merge_sort(Result build, void* d_temp_storage, size_t* temp_storage_bytes,
                                     cccl_iterator_t d_in_keys, cccl_iterator_t d_in_items,
                                     cccl_iterator_t d_out_keys, cccl_iterator_t d_out_items,
                                     uint64_t num_items, cccl_op_t op, cccl_stream_t stream) {
  return run_export(merge_sort::algorithm, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in_keys, &d_in_items, &d_out_keys, &d_out_items},
                     .operators = {&op},
                     .n = num_items,
                     .stream = stream});
}

CCCL_C_DEFINE_BUILDS(merge_sort, merge_sort::algorithm,
                     (Result * build, cccl_iterator_t d_in_keys, cccl_iterator_t d_in_items,
                      cccl_iterator_t d_out_keys, cccl_iterator_t d_out_items, cccl_op_t op),
                     (.iterators = {&d_in_keys, &d_in_items, &d_out_keys, &d_out_items},
                      .operators = {&op}))
CCCL_C_DEFINE_LIFE_CYCLE(merge_sort, Result)
