#include <cccl/c/scan.h>

#include "algorithms/algorithms.hpp"
#include "algorithms/one_call.hpp"
#include "exports.hpp"

using namespace cccl_c;

namespace {

using Result = cccl_device_scan_build_result_t;
using Exports = BuildExports<Result, algorithms::scan>;

BuildArguments describe(const cccl_iterator_t& in, const cccl_iterator_t& out, const cccl_op_t& op,
                        const cccl_type_info& init, bool inclusive, cccl_init_kind_t init_kind,
                        const TargetArguments& target) {
  return {.algorithm = Algorithm::scan,
          .in = &in,
          .out = &out,
          .op = &op,
          .init = &init,
          .inclusive = inclusive,
          .init_kind = init_kind,
          .target = target};
}

}  // namespace

cccl_status_t cccl_inclusive_scan(const void* in, void* out, uint64_t n, cccl_type_enum type,
                                  cccl_op_kind_t op, const void* init, cccl_stream_t stream) {
  const one_call::Fold arguments{__func__, in, out, n, type, op, init, stream};
  return guard(__func__, [&] { one_call::scan(arguments, true); });
}

cccl_status_t cccl_exclusive_scan(const void* in, void* out, uint64_t n, cccl_type_enum type,
                                  cccl_op_kind_t op, const void* init, cccl_stream_t stream) {
  const one_call::Fold arguments{__func__, in, out, n, type, op, init, stream};
  return guard(__func__, [&] { one_call::scan(arguments, false); });
}

cccl_status_t cccl_device_exclusive_scan(Result build, void* d_temp_storage,
                                         size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                         cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
                                         cccl_value_t init, cccl_stream_t stream) {
  return Exports::run(build, d_temp_storage, temp_storage_bytes,
                      {.function = __func__,
                       .in = &d_in,
                       .out = &d_out,
                       .n = num_items,
                       .op = &op,
                       .init = &init,
                       .stream = stream});
}

cccl_status_t cccl_device_inclusive_scan(Result build, void* d_temp_storage,
                                         size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                         cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
                                         cccl_value_t init, cccl_stream_t stream) {
  return Exports::run(build, d_temp_storage, temp_storage_bytes,
                      {.function = __func__,
                       .in = &d_in,
                       .out = &d_out,
                       .n = num_items,
                       .op = &op,
                       .init = &init,
                       .inclusive = true,
                       .stream = stream});
}

cccl_status_t cccl_device_inclusive_scan_no_init(Result build, void* d_temp_storage,
                                                 size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                                 cccl_iterator_t d_out, uint64_t num_items,
                                                 cccl_op_t op, cccl_stream_t stream) {
  return Exports::run(build, d_temp_storage, temp_storage_bytes,
                      {.function = __func__,
                       .in = &d_in,
                       .out = &d_out,
                       .n = num_items,
                       .op = &op,
                       .inclusive = true,
                       .stream = stream});
}

cccl_status_t cccl_device_exclusive_scan_future_value(Result build, void* d_temp_storage,
                                                      size_t* temp_storage_bytes,
                                                      cccl_iterator_t d_in, cccl_iterator_t d_out,
                                                      uint64_t num_items, cccl_op_t op,
                                                      cccl_iterator_t init, cccl_stream_t stream) {
  return Exports::run(build, d_temp_storage, temp_storage_bytes,
                      {.function = __func__,
                       .in = &d_in,
                       .out = &d_out,
                       .n = num_items,
                       .op = &op,
                       .future_init = &init,
                       .stream = stream});
}

cccl_status_t cccl_device_inclusive_scan_future_value(Result build, void* d_temp_storage,
                                                      size_t* temp_storage_bytes,
                                                      cccl_iterator_t d_in, cccl_iterator_t d_out,
                                                      uint64_t num_items, cccl_op_t op,
                                                      cccl_iterator_t init, cccl_stream_t stream) {
  return Exports::run(build, d_temp_storage, temp_storage_bytes,
                      {.function = __func__,
                       .in = &d_in,
                       .out = &d_out,
                       .n = num_items,
                       .op = &op,
                       .future_init = &init,
                       .inclusive = true,
                       .stream = stream});
}

cccl_status_t cccl_device_scan_build(Result* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
                                     cccl_op_t op, cccl_type_info init, bool force_inclusive,
                                     cccl_init_kind_t init_kind, int cc_major, int cc_minor,
                                     const char* cub_path, const char* thrust_path,
                                     const char* libcudacxx_path, const char* ctk_path) {
  return Exports::build(
      __func__, build,
      describe(d_in, d_out, op, init, force_inclusive, init_kind,
               {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}}));
}

cccl_status_t cccl_device_scan_build_ex(Result* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
                                        cccl_op_t op, cccl_type_info init, bool force_inclusive,
                                        cccl_init_kind_t init_kind, int cc_major, int cc_minor,
                                        const char* cub_path, const char* thrust_path,
                                        const char* libcudacxx_path, const char* ctk_path,
                                        cccl_build_config* config) {
  return Exports::build(
      __func__, build,
      describe(d_in, d_out, op, init, force_inclusive, init_kind,
               {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config}));
}

cccl_status_t cccl_device_scan_compile(Result* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
                                       cccl_op_t op, cccl_type_info init, bool force_inclusive,
                                       cccl_init_kind_t init_kind, int cc_major, int cc_minor,
                                       const char* cub_path, const char* thrust_path,
                                       const char* libcudacxx_path, const char* ctk_path,
                                       cccl_build_config* config) {
  return Exports::compile(
      __func__, build,
      describe(d_in, d_out, op, init, force_inclusive, init_kind,
               {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config}));
}

cccl_status_t cccl_device_scan_link_ltoir(Result* build, const void** blobs, const size_t* sizes,
                                          size_t count) {
  return Exports::link(__func__, build, blobs, sizes, count);
}

cccl_status_t cccl_device_scan_load(Result* build) { return Exports::load(__func__, build); }

cccl_status_t cccl_device_scan_serialize(const Result* build, void** buffer, size_t* size) {
  return Exports::serialize(__func__, build, buffer, size);
}

cccl_status_t cccl_device_scan_deserialize(Result* build, const void* buffer, size_t size) {
  return Exports::deserialize(__func__, build, buffer, size);
}

cccl_status_t cccl_device_scan_cleanup(Result* build) { return Exports::clean_up(__func__, build); }
