/* Unique by key: keeps the first key and value of each run of equal adjacent keys.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses. */
#ifndef CCCL_C_UNIQUE_BY_KEY_H
#define CCCL_C_UNIQUE_BY_KEY_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* Copies the first of each run of equal neighbours among n elements to `out`, a compacted output
 * apart from `in`, and sets *num_unique: see "One call" in types.h. num_unique may be host
 * memory for a device input; the call then waits. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_unique(const void* in, void* out, uint64_t n,
                                                     cccl_type_enum type, uint64_t* num_unique,
                                                     cccl_stream_t stream);

typedef struct cccl_device_unique_by_key_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_unique_by_key_build_result_t;

/* Compiles and loads. The equality `op` is
 *   void op(const Key* earlier, const Key* later, bool* result)
 * or a binary built-in on primitive keys, usually CCCL_EQUAL_TO, whose result is taken as a
 * truth value. NULL value pointers do not mean keys only: for that, pass value iterators whose
 * functions do nothing. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unique_by_key_build(
    cccl_device_unique_by_key_build_result_t* build, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_values_in, cccl_iterator_t d_keys_out, cccl_iterator_t d_values_out,
    cccl_iterator_t d_num_selected_out, cccl_op_t op, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unique_by_key_build_ex(
    cccl_device_unique_by_key_build_result_t* build, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_values_in, cccl_iterator_t d_keys_out, cccl_iterator_t d_values_out,
    cccl_iterator_t d_num_selected_out, cccl_op_t op, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);

/* Writes element 0, and each element whose key is not equal to its predecessor's in the input,
 * to d_keys_out and d_values_out in order, and their number to d_num_selected_out[0]. The
 * outputs must be apart from the inputs, and may be shorter than num_items: see "Compacted
 * outputs" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unique_by_key(
    cccl_device_unique_by_key_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_keys_in, cccl_iterator_t d_values_in,
    cccl_iterator_t d_keys_out, cccl_iterator_t d_values_out, cccl_iterator_t d_num_selected_out,
    cccl_op_t op, uint64_t num_items, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t
cccl_device_unique_by_key_cleanup(cccl_device_unique_by_key_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unique_by_key_compile(
    cccl_device_unique_by_key_build_result_t* build, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_values_in, cccl_iterator_t d_keys_out, cccl_iterator_t d_values_out,
    cccl_iterator_t d_num_selected_out, cccl_op_t op, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_unique_by_key_link_ltoir(cccl_device_unique_by_key_build_result_t* build,
                                     const void** blobs, const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unique_by_key_serialize(
    const cccl_device_unique_by_key_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unique_by_key_deserialize(
    cccl_device_unique_by_key_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_unique_by_key_load(cccl_device_unique_by_key_build_result_t* build);

CCCL_C_END

#endif
