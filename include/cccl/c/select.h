/* Select: keeps some of the elements, in input order. Works in place.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses.
 *
 * A build of one variant given to the other's run gives CCCL_ERROR_INVALID_BUILD. */
#ifndef CCCL_C_SELECT_H
#define CCCL_C_SELECT_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

typedef struct cccl_device_select_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_select_build_result_t;

/* Compiles and loads. The predicate `op` is
 *   void op(const T* element, bool* result)
 * or a built-in: CCCL_LOGICAL_NOT on any primitive type, or CCCL_IDENTITY, CCCL_NEGATE or
 * CCCL_BIT_NOT on CCCL_BOOLEAN. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_if_build(
    cccl_device_select_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_iterator_t d_num_selected_out, cccl_op_t op, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_if_build_ex(
    cccl_device_select_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_iterator_t d_num_selected_out, cccl_op_t op, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);

/* Writes to d_out the elements for which `op` holds, and their number to d_num_selected_out[0].
 * `op` runs exactly once for each element. d_out may be exactly d_in, and may be shorter than
 * num_items: see "Compacted outputs" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_if(
    cccl_device_select_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in, cccl_iterator_t d_out, cccl_iterator_t d_num_selected_out, cccl_op_t op,
    uint64_t num_items, cccl_stream_t stream);

/* Compiles and loads. The flags may have any primitive type. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_flagged_build(
    cccl_device_select_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_flags,
    cccl_iterator_t d_out, cccl_iterator_t d_num_selected_out, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_flagged_build_ex(
    cccl_device_select_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_flags,
    cccl_iterator_t d_out, cccl_iterator_t d_num_selected_out, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);

/* Writes to d_out each d_in[i] whose d_flags[i] is not zero, and their number to
 * d_num_selected_out[0]. d_out may be exactly d_in, and may be shorter than num_items: see
 * "Compacted outputs" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_flagged(
    cccl_device_select_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in, cccl_iterator_t d_flags, cccl_iterator_t d_out,
    cccl_iterator_t d_num_selected_out, uint64_t num_items, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t cccl_device_select_cleanup(cccl_device_select_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_if_compile(
    cccl_device_select_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_iterator_t d_num_selected_out, cccl_op_t op, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_flagged_compile(
    cccl_device_select_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_flags,
    cccl_iterator_t d_out, cccl_iterator_t d_num_selected_out, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_select_link_ltoir(cccl_device_select_build_result_t* build, const void** blobs,
                              const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_serialize(
    const cccl_device_select_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_select_deserialize(
    cccl_device_select_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_select_load(cccl_device_select_build_result_t* build);

CCCL_C_END

#endif
