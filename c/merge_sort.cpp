#include <cccl/c/merge_sort.h>

#include "algorithms/algorithms.hpp"
#include "algorithms/one_call.hpp"
#include "exports.hpp"

using namespace cccl_c;

namespace {

using Result = cccl_device_merge_sort_build_result_t;
using Exports = BuildExports<Result, algorithms::merge_sort>;

BuildArguments describe(const cccl_iterator_t& in_keys, const cccl_iterator_t& in_items,
                        const cccl_iterator_t& out_keys, const cccl_iterator_t& out_items,
                        const cccl_op_t& op, const TargetArguments& target) {
  return {.algorithm = Algorithm::merge_sort,
          .in = &in_keys,
          .out = &out_keys,
          .in_items = &in_items,
          .out_items = &out_items,
          .op = &op,
          .target = target};
}

}  // namespace

cccl_status_t cccl_merge_sort(void* keys, cccl_type_enum key_type, void* values, size_t value_size,
                              uint64_t n, cccl_op_kind_t order, cccl_stream_t stream) {
  return guard(__func__,
               [&] { one_call::merge_sort(keys, key_type, values, value_size, n, order, stream); });
}

cccl_status_t cccl_device_merge_sort(Result build, void* d_temp_storage, size_t* temp_storage_bytes,
                                     cccl_iterator_t d_in_keys, cccl_iterator_t d_in_items,
                                     cccl_iterator_t d_out_keys, cccl_iterator_t d_out_items,
                                     uint64_t num_items, cccl_op_t op, cccl_stream_t stream) {
  return Exports::run(build, d_temp_storage, temp_storage_bytes,
                      {.function = __func__,
                       .in = &d_in_keys,
                       .out = &d_out_keys,
                       .in_items = &d_in_items,
                       .out_items = &d_out_items,
                       .n = num_items,
                       .op = &op,
                       .stream = stream,
                       .names = {.in = "d_in_keys", .out = "d_out_keys"}});
}

cccl_status_t cccl_device_merge_sort_build(Result* build, cccl_iterator_t d_in_keys,
                                           cccl_iterator_t d_in_items, cccl_iterator_t d_out_keys,
                                           cccl_iterator_t d_out_items, cccl_op_t op, int cc_major,
                                           int cc_minor, const char* cub_path,
                                           const char* thrust_path, const char* libcudacxx_path,
                                           const char* ctk_path) {
  return Exports::build(
      __func__, build,
      describe(d_in_keys, d_in_items, d_out_keys, d_out_items, op,
               {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}}));
}

cccl_status_t cccl_device_merge_sort_build_ex(Result* build, cccl_iterator_t d_in_keys,
                                              cccl_iterator_t d_in_items,
                                              cccl_iterator_t d_out_keys,
                                              cccl_iterator_t d_out_items, cccl_op_t op,
                                              int cc_major, int cc_minor, const char* cub_path,
                                              const char* thrust_path, const char* libcudacxx_path,
                                              const char* ctk_path, cccl_build_config* config) {
  return Exports::build(
      __func__, build,
      describe(d_in_keys, d_in_items, d_out_keys, d_out_items, op,
               {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config}));
}

cccl_status_t cccl_device_merge_sort_compile(Result* build, cccl_iterator_t d_in_keys,
                                             cccl_iterator_t d_in_items, cccl_iterator_t d_out_keys,
                                             cccl_iterator_t d_out_items, cccl_op_t op,
                                             int cc_major, int cc_minor, const char* cub_path,
                                             const char* thrust_path, const char* libcudacxx_path,
                                             const char* ctk_path, cccl_build_config* config) {
  return Exports::compile(
      __func__, build,
      describe(d_in_keys, d_in_items, d_out_keys, d_out_items, op,
               {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config}));
}

cccl_status_t cccl_device_merge_sort_link_ltoir(Result* build, const void** blobs,
                                                const size_t* sizes, size_t count) {
  return Exports::link(__func__, build, blobs, sizes, count);
}

cccl_status_t cccl_device_merge_sort_load(Result* build) { return Exports::load(__func__, build); }

cccl_status_t cccl_device_merge_sort_serialize(const Result* build, void** buffer, size_t* size) {
  return Exports::serialize(__func__, build, buffer, size);
}

cccl_status_t cccl_device_merge_sort_deserialize(Result* build, const void* buffer, size_t size) {
  return Exports::deserialize(__func__, build, buffer, size);
}

cccl_status_t cccl_device_merge_sort_cleanup(Result* build) {
  return Exports::clean_up(__func__, build);
}
