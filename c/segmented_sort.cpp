#include "algorithms/segmented_sort/segmented_sort.hpp"

#include <cccl/c/segmented_sort.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_segmented_sort_build_result_t;

cccl_status_t cccl_device_segmented_sort(Result build, void* d_temp_storage,
                                         size_t* temp_storage_bytes, cccl_iterator_t d_keys_in,
                                         cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in,
                                         cccl_iterator_t d_values_out, uint64_t num_items,
                                         uint64_t num_segments, cccl_iterator_t start_offset_in,
                                         cccl_iterator_t end_offset_in, bool is_overwrite_okay,
                                         int* selector, cccl_stream_t stream) {
  sorts::Order order(selector);
  return order.finish(
      run_export(segmented_sort::by_image, build.handle,
                 {.function = __func__,
                  .storage = d_temp_storage,
                  .storage_bytes = temp_storage_bytes,
                  .iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out,
                                &start_offset_in, &end_offset_in},
                  .n = num_items,
                  .shape = {.count = num_segments, .may_overwrite = is_overwrite_okay},
                  .parameters = order.parameters(),
                  .stream = stream},
                 [&](const Spec& spec, RunArguments& arguments) {
                   order.read(spec, arguments, 0, sorts::key_bits(spec));
                 }));
}

cccl_status_t cccl_device_segmented_merge_sort(
    Result build, void* d_temp_storage, size_t* temp_storage_bytes, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
    uint64_t num_items, uint64_t num_segments, cccl_iterator_t start_offset_in,
    cccl_iterator_t end_offset_in, cccl_op_t op, cccl_stream_t stream) {
  return run_export(segmented_sort::by_comparator, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out,
                                   &start_offset_in, &end_offset_in},
                     .operators = {&op},
                     .n = num_items,
                     .shape = {.count = num_segments},
                     .stream = stream});
}

cccl_status_t cccl_device_equal_segmented_sort(
    Result build, void* d_temp_storage, size_t* temp_storage_bytes, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
    uint64_t outer, uint64_t length, uint64_t inner, cccl_op_t op, cccl_stream_t stream) {
  return run_export(segmented_sort::equal, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out},
                     .operators = {&op},
                     .stream = stream},
                    equal_segments(outer, length, inner));
}

CCCL_C_DEFINE_BUILDS(
    segmented_sort, segmented_sort::by_image,
    (Result * build, cccl_sort_order_t sort_order, cccl_iterator_t d_keys_in,
     cccl_iterator_t d_values_in, cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in),
    (.iterators = {&d_keys_in, &d_values_in, nullptr, nullptr, &start_offset_in, &end_offset_in},
     .options = static_cast<uint64_t>(sort_order)))
CCCL_C_DEFINE_BUILDS(segmented_merge_sort, segmented_sort::by_comparator,
                     (Result * build, cccl_iterator_t d_keys_in, cccl_iterator_t d_keys_out,
                      cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
                      cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op),
                     (.iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out,
                                    &start_offset_in, &end_offset_in},
                      .operators = {&op}))
CCCL_C_DEFINE_BUILDS(equal_segmented_sort, segmented_sort::equal,
                     (Result * build, cccl_iterator_t d_keys_in, cccl_iterator_t d_keys_out,
                      cccl_iterator_t d_values_in, cccl_iterator_t d_values_out, cccl_op_t op),
                     (.iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out},
                      .operators = {&op}))
CCCL_C_DEFINE_LIFE_CYCLE(segmented_sort, Result)
