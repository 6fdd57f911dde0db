#include <cccl/c/reduce.h>

#include "algorithms/algorithms.hpp"
#include "algorithms/one_call.hpp"
#include "exports.hpp"

using namespace cccl_c;

namespace {

using Result = cccl_device_reduce_build_result_t;
using Exports = BuildExports<Result, algorithms::reduce>;

BuildArguments describe(const cccl_iterator_t& in, const cccl_iterator_t& out, const cccl_op_t& op,
                        const cccl_value_t& init, cccl_determinism_t determinism,
                        const TargetArguments& target) {
  return {.algorithm = Algorithm::reduce,
          .in = &in,
          .out = &out,
          .op = &op,
          .init = &init.type,
          .init_kind = CCCL_VALUE_INIT,
          .determinism = determinism,
          .target = target};
}

}  // namespace

cccl_status_t cccl_reduce(const void* in, void* out, uint64_t n, cccl_type_enum type,
                          cccl_op_kind_t op, const void* init, cccl_stream_t stream) {
  const one_call::Fold arguments{__func__, in, out, n, type, op, init, stream};
  return guard(__func__, [&] { one_call::reduce(arguments); });
}

cccl_status_t cccl_device_reduce(Result build, void* d_temp_storage, size_t* temp_storage_bytes,
                                 cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items,
                                 cccl_op_t op, cccl_value_t init, cccl_stream_t stream) {
  return Exports::run(build, d_temp_storage, temp_storage_bytes,
                      {.function = __func__,
                       .in = &d_in,
                       .out = &d_out,
                       .n = num_items,
                       .op = &op,
                       .init = &init,
                       .stream = stream});
}

cccl_status_t cccl_device_reduce_nondeterministic(Result build, void* d_temp_storage,
                                                  size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                                  cccl_iterator_t d_out, uint64_t num_items,
                                                  cccl_op_t op, cccl_value_t init,
                                                  cccl_stream_t stream) {
  return Exports::run(build, d_temp_storage, temp_storage_bytes,
                      {.function = __func__,
                       .in = &d_in,
                       .out = &d_out,
                       .n = num_items,
                       .op = &op,
                       .init = &init,
                       .stream = stream});
}

cccl_status_t cccl_device_reduce_build(Result* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
                                       cccl_op_t op, cccl_value_t init,
                                       cccl_determinism_t determinism, int cc_major, int cc_minor,
                                       const char* cub_path, const char* thrust_path,
                                       const char* libcudacxx_path, const char* ctk_path) {
  return Exports::build(
      __func__, build,
      describe(d_in, d_out, op, init, determinism,
               {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}}));
}

cccl_status_t cccl_device_reduce_build_ex(Result* build, cccl_iterator_t d_in,
                                          cccl_iterator_t d_out, cccl_op_t op, cccl_value_t init,
                                          cccl_determinism_t determinism, int cc_major,
                                          int cc_minor, const char* cub_path,
                                          const char* thrust_path, const char* libcudacxx_path,
                                          const char* ctk_path, cccl_build_config* config) {
  return Exports::build(
      __func__, build,
      describe(d_in, d_out, op, init, determinism,
               {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config}));
}

cccl_status_t cccl_device_reduce_compile(Result* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
                                         cccl_op_t op, cccl_value_t init,
                                         cccl_determinism_t determinism, int cc_major, int cc_minor,
                                         const char* cub_path, const char* thrust_path,
                                         const char* libcudacxx_path, const char* ctk_path,
                                         cccl_build_config* config) {
  return Exports::compile(
      __func__, build,
      describe(d_in, d_out, op, init, determinism,
               {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config}));
}

cccl_status_t cccl_device_reduce_link_ltoir(Result* build, const void** blobs, const size_t* sizes,
                                            size_t count) {
  return Exports::link(__func__, build, blobs, sizes, count);
}

cccl_status_t cccl_device_reduce_load(Result* build) { return Exports::load(__func__, build); }

cccl_status_t cccl_device_reduce_serialize(const Result* build, void** buffer, size_t* size) {
  return Exports::serialize(__func__, build, buffer, size);
}

cccl_status_t cccl_device_reduce_deserialize(Result* build, const void* buffer, size_t size) {
  return Exports::deserialize(__func__, build, buffer, size);
}

cccl_status_t cccl_device_reduce_cleanup(Result* build) {
  return Exports::clean_up(__func__, build);
}
