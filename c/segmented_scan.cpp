#include "algorithms/segmented_scan/segmented_scan.hpp"

#include <cccl/c/segmented_scan.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_segmented_scan_build_result_t;

cccl_status_t cccl_device_segmented_exclusive_scan(Result build, void* d_temp_storage,
                                                   size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                                   cccl_iterator_t d_out, uint64_t num_items,
                                                   uint64_t num_segments,
                                                   cccl_iterator_t start_offset_in,
                                                   cccl_iterator_t end_offset_in, cccl_op_t op,
                                                   cccl_value_t init, cccl_stream_t stream) {
  return run_export(segmented_scan::by_offsets, build.handle,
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

cccl_status_t cccl_device_segmented_inclusive_scan(Result build, void* d_temp_storage,
                                                   size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                                   cccl_iterator_t d_out, uint64_t num_items,
                                                   uint64_t num_segments,
                                                   cccl_iterator_t start_offset_in,
                                                   cccl_iterator_t end_offset_in, cccl_op_t op,
                                                   cccl_value_t init, cccl_stream_t stream) {
  return run_export(segmented_scan::by_offsets, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out, &start_offset_in, &end_offset_in},
                     .operators = {&op},
                     .n = num_items,
                     .shape = {.count = num_segments},
                     .init = &init,
                     .options = segmented_scan::kInclusive,
                     .stream = stream});
}

cccl_status_t cccl_device_segmented_inclusive_scan_no_init(
    Result build, void* d_temp_storage, size_t* temp_storage_bytes, cccl_iterator_t d_in,
    cccl_iterator_t d_out, uint64_t num_items, uint64_t num_segments,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op,
    cccl_stream_t stream) {
  return run_export(segmented_scan::by_offsets, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out, &start_offset_in, &end_offset_in},
                     .operators = {&op},
                     .n = num_items,
                     .shape = {.count = num_segments},
                     .options = segmented_scan::kInclusive,
                     .stream = stream});
}

cccl_status_t cccl_device_equal_segmented_exclusive_scan(
    Result build, void* d_temp_storage, size_t* temp_storage_bytes, cccl_iterator_t d_in,
    cccl_iterator_t d_out, uint64_t outer, uint64_t length, uint64_t inner, cccl_op_t op,
    cccl_value_t init, cccl_stream_t stream) {
  return run_export(segmented_scan::equal, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .init = &init,
                     .stream = stream},
                    equal_segments(outer, length, inner));
}

cccl_status_t cccl_device_equal_segmented_inclusive_scan(
    Result build, void* d_temp_storage, size_t* temp_storage_bytes, cccl_iterator_t d_in,
    cccl_iterator_t d_out, uint64_t outer, uint64_t length, uint64_t inner, cccl_op_t op,
    cccl_value_t init, cccl_stream_t stream) {
  return run_export(segmented_scan::equal, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .init = &init,
                     .options = segmented_scan::kInclusive,
                     .stream = stream},
                    equal_segments(outer, length, inner));
}

cccl_status_t cccl_device_equal_segmented_inclusive_scan_no_init(
    Result build, void* d_temp_storage, size_t* temp_storage_bytes, cccl_iterator_t d_in,
    cccl_iterator_t d_out, uint64_t outer, uint64_t length, uint64_t inner, cccl_op_t op,
    cccl_stream_t stream) {
  return run_export(segmented_scan::equal, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .options = segmented_scan::kInclusive,
                     .stream = stream},
                    equal_segments(outer, length, inner));
}

CCCL_C_DEFINE_BUILDS(segmented_scan, segmented_scan::by_offsets,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_out,
                      cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op,
                      cccl_type_info init_type),
                     (.iterators = {&d_in, &d_out, &start_offset_in, &end_offset_in},
                      .operators = {&op}, .init = &init_type, .init_kind = CCCL_VALUE_INIT))
CCCL_C_DEFINE_BUILDS(equal_segmented_scan, segmented_scan::equal,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_out, cccl_op_t op,
                      cccl_type_info init_type),
                     (.iterators = {&d_in, &d_out}, .operators = {&op}, .init = &init_type,
                      .init_kind = CCCL_VALUE_INIT))
CCCL_C_DEFINE_LIFE_CYCLE(segmented_scan, Result)
