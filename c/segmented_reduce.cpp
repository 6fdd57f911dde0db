#include "algorithms/segmented_reduce/segmented_reduce.hpp"

#include <cccl/c/segmented_reduce.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_segmented_reduce_build_result_t;

cccl_status_t cccl_device_segmented_reduce(Result build, void* d_temp_storage,
                                           size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                           cccl_iterator_t d_out, uint64_t num_segments,
                                           cccl_iterator_t start_offset_in,
                                           cccl_iterator_t end_offset_in, cccl_op_t op,
                                           cccl_value_t init, size_t /*max_segment_size*/,
                                           cccl_stream_t stream) {
  return run_export(segmented_reduce::by_offsets, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out, &start_offset_in, &end_offset_in},
                     .operators = {&op},
                     .shape = {.count = num_segments, .is_open = true},
                     .init = &init,
                     .stream = stream});
}

cccl_status_t cccl_device_segmented_reduce_bounded(Result build, void* d_temp_storage,
                                                   size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                                   cccl_iterator_t d_out, uint64_t num_items,
                                                   uint64_t num_segments,
                                                   cccl_iterator_t start_offset_in,
                                                   cccl_iterator_t end_offset_in, cccl_op_t op,
                                                   cccl_value_t init, cccl_stream_t stream) {
  return run_export(segmented_reduce::by_offsets, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out, &start_offset_in, &end_offset_in},
                     .operators = {&op},
                     .n = num_items,
                     .shape = {.count = num_segments},
                     .init = &init,
                     .stream = stream});
}

cccl_status_t cccl_device_segmented_reduce_no_init(Result build, void* d_temp_storage,
                                                   size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                                   cccl_iterator_t d_out, uint64_t num_items,
                                                   uint64_t num_segments,
                                                   cccl_iterator_t start_offset_in,
                                                   cccl_iterator_t end_offset_in, cccl_op_t op,
                                                   cccl_stream_t stream) {
  return run_export(segmented_reduce::by_offsets, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out, &start_offset_in, &end_offset_in},
                     .operators = {&op},
                     .n = num_items,
                     .shape = {.count = num_segments},
                     .stream = stream});
}

cccl_status_t cccl_device_equal_segmented_reduce(Result build, void* d_temp_storage,
                                                 size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                                 cccl_iterator_t d_out, uint64_t outer,
                                                 uint64_t length, uint64_t inner, cccl_op_t op,
                                                 cccl_value_t init, cccl_stream_t stream) {
  return run_export(segmented_reduce::equal, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .init = &init,
                     .stream = stream},
                    equal_segments(outer, length, inner));
}

cccl_status_t cccl_device_equal_segmented_reduce_no_init(Result build, void* d_temp_storage,
                                                         size_t* temp_storage_bytes,
                                                         cccl_iterator_t d_in,
                                                         cccl_iterator_t d_out, uint64_t outer,
                                                         uint64_t length, uint64_t inner,
                                                         cccl_op_t op, cccl_stream_t stream) {
  return run_export(segmented_reduce::equal, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .stream = stream},
                    equal_segments(outer, length, inner));
}

CCCL_C_DEFINE_BUILDS(segmented_reduce, segmented_reduce::by_offsets,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_out,
                      cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op,
                      cccl_value_t init),
                     (.iterators = {&d_in, &d_out, &start_offset_in, &end_offset_in},
                      .operators = {&op}, .init = &init.type, .init_kind = CCCL_VALUE_INIT))
CCCL_C_DEFINE_BUILDS(equal_segmented_reduce, segmented_reduce::equal,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_out, cccl_op_t op,
                      cccl_type_info init_type),
                     (.iterators = {&d_in, &d_out}, .operators = {&op}, .init = &init_type,
                      .init_kind = CCCL_VALUE_INIT))
CCCL_C_DEFINE_LIFE_CYCLE(segmented_reduce, Result)
