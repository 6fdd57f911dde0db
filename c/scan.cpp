#include "algorithms/scan/scan.hpp"

#include <cccl/c/scan.h>

#include "algorithms/one_call.hpp"
#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_scan_build_result_t;

cccl_status_t cccl_inclusive_scan(const void* in, void* out, uint64_t n, cccl_type_enum type,
                                  cccl_op_kind_t op, const void* init, cccl_stream_t stream) {
  const one_call::FoldArguments arguments{__func__, in, out, n, type, op, init, stream};
  return guard(__func__,
               [&] { one_call::fold(scan::algorithm, arguments, false, scan::kInclusive); });
}

cccl_status_t cccl_exclusive_scan(const void* in, void* out, uint64_t n, cccl_type_enum type,
                                  cccl_op_kind_t op, const void* init, cccl_stream_t stream) {
  const one_call::FoldArguments arguments{__func__, in, out, n, type, op, init, stream};
  return guard(__func__,
               [&] { one_call::fold(scan::algorithm, arguments, true, scan::kExclusive); });
}

cccl_status_t cccl_device_exclusive_scan(Result build, void* d_temp_storage,
                                         size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                         cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
                                         cccl_value_t init, cccl_stream_t stream) {
  return run_export(scan::algorithm, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .init = &init,
                     .stream = stream});
}

cccl_status_t cccl_device_inclusive_scan(Result build, void* d_temp_storage,
                                         size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                         cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
                                         cccl_value_t init, cccl_stream_t stream) {
  return run_export(scan::algorithm, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .init = &init,
                     .options = scan::kInclusive,
                     .stream = stream});
}

cccl_status_t cccl_device_inclusive_scan_no_init(Result build, void* d_temp_storage,
                                                 size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                                 cccl_iterator_t d_out, uint64_t num_items,
                                                 cccl_op_t op, cccl_stream_t stream) {
  return run_export(scan::algorithm, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .options = scan::kInclusive,
                     .stream = stream});
}

cccl_status_t cccl_device_exclusive_scan_future_value(Result build, void* d_temp_storage,
                                                      size_t* temp_storage_bytes,
                                                      cccl_iterator_t d_in, cccl_iterator_t d_out,
                                                      uint64_t num_items, cccl_op_t op,
                                                      cccl_iterator_t init, cccl_stream_t stream) {
  return run_export(scan::algorithm, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .future_init = &init,
                     .stream = stream});
}

cccl_status_t cccl_device_inclusive_scan_future_value(Result build, void* d_temp_storage,
                                                      size_t* temp_storage_bytes,
                                                      cccl_iterator_t d_in, cccl_iterator_t d_out,
                                                      uint64_t num_items, cccl_op_t op,
                                                      cccl_iterator_t init, cccl_stream_t stream) {
  return run_export(scan::algorithm, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .future_init = &init,
                     .options = scan::kInclusive,
                     .stream = stream});
}

CCCL_C_DEFINE_BUILDS(scan, scan::algorithm,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_out, cccl_op_t op,
                      cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind),
                     (.iterators = {&d_in, &d_out}, .operators = {&op}, .init = &init,
                      .init_kind = init_kind,
                      .options = force_inclusive ? scan::kInclusive : scan::kExclusive))
CCCL_C_DEFINE_LIFE_CYCLE(scan, Result)
