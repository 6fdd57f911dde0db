/* Stable sort of keys, or of keys with items. Works in place.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses. */
#ifndef CCCL_C_MERGE_SORT_H
#define CCCL_C_MERGE_SORT_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* Sorts n keys in place, and with each its value of value_size bytes: see "One call" in types.h.
 * `values` may be NULL. `order` is CCCL_LESS or CCCL_GREATER, and both put NaN last. */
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

/* Compiles and loads. Two NULL item pointers mean keys only. `op` is a strict weak ordering,
 * true when `left` goes first:
 *   void op(const Key* left, const Key* right, bool* result)
 * or on primitive keys CCCL_LESS or CCCL_GREATER, under which NaN goes last and -0 ties with +0. */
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

/* Writes the first num_items keys in order to d_out_keys, and their items to d_out_items. Each
 * output may be exactly its input. Primitives convert to a pointer output's type. With a
 * comparator that is no strict weak ordering the output is still a permutation, and
 * CCCL_CHECK_STRICT reports CCCL_ERROR_OPERATOR_FAILED. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_merge_sort(
    cccl_device_merge_sort_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in_keys, cccl_iterator_t d_in_items, cccl_iterator_t d_out_keys,
    cccl_iterator_t d_out_items, uint64_t num_items, cccl_op_t op, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t
cccl_device_merge_sort_cleanup(cccl_device_merge_sort_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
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
