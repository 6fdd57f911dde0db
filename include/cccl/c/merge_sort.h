/* Stable sort of keys, or of keys with items. Works in place. */
#ifndef CCCL_C_MERGE_SORT_H
#define CCCL_C_MERGE_SORT_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* Sorts in place, where the keys live. `order` is CCCL_LESS or CCCL_GREATER, and both put NaN
 * last. `values` may be NULL. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_merge_sort(void* keys, cccl_type_enum key_type,
                                                         void* values, size_t value_size,
                                                         uint64_t n, cccl_op_kind_t order,
                                                         cccl_stream_t stream);

typedef struct cccl_device_merge_sort_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_merge_sort_build_result_t;

/* Compiles, then loads. Two NULL item pointers mean keys only. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_merge_sort_build(
    cccl_device_merge_sort_build_result_t* build, cccl_iterator_t d_in_keys,
    cccl_iterator_t d_in_items, cccl_iterator_t d_out_keys, cccl_iterator_t d_out_items,
    cccl_op_t op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_merge_sort_build_ex(
    cccl_device_merge_sort_build_result_t* build, cccl_iterator_t d_in_keys,
    cccl_iterator_t d_in_items, cccl_iterator_t d_out_keys, cccl_iterator_t d_out_items,
    cccl_op_t op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

/* With d_temp_storage NULL, only sets *temp_storage_bytes. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_merge_sort(
    cccl_device_merge_sort_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in_keys, cccl_iterator_t d_in_items, cccl_iterator_t d_out_keys,
    cccl_iterator_t d_out_items, uint64_t num_items, cccl_op_t op, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t
cccl_device_merge_sort_cleanup(cccl_device_merge_sort_build_result_t* build);

/* Ahead of time. Of these, only _load needs a GPU. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_merge_sort_compile(
    cccl_device_merge_sort_build_result_t* build, cccl_iterator_t d_in_keys,
    cccl_iterator_t d_in_items, cccl_iterator_t d_out_keys, cccl_iterator_t d_out_items,
    cccl_op_t op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_merge_sort_link_ltoir(cccl_device_merge_sort_build_result_t* build, const void** blobs,
                                  const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_merge_sort_serialize(
    const cccl_device_merge_sort_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_merge_sort_deserialize(
    cccl_device_merge_sort_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_merge_sort_load(cccl_device_merge_sort_build_result_t* build);

CCCL_C_END

#endif
