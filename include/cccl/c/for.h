/* For each: calls an operator on every element.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses. */
#ifndef CCCL_C_FOR_H
#define CCCL_C_FOR_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

typedef struct cccl_device_for_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_for_build_result_t;

/* Compiles and loads. `op` is the caller's function; a built-in kind on a primitive type gives
 * CCCL_ERROR_INVALID_ARGUMENT.
 *   void op(T* element) */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_for_build(cccl_device_for_build_result_t* build, cccl_iterator_t d_data, cccl_op_t op,
                      int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                      const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_for_build_ex(
    cccl_device_for_build_result_t* build, cccl_iterator_t d_data, cccl_op_t op, int cc_major,
    int cc_minor, const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);

/* Calls `op` exactly once on each of d_data's first num_items elements, in any order and
 * concurrently. It may write the element. Over an iterator it gets a copy of what the iterator
 * reads, and nothing is written back. Takes no temporary storage. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_for(cccl_device_for_build_result_t build,
                                                         cccl_iterator_t d_data, uint64_t num_items,
                                                         cccl_op_t op, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t cccl_device_for_cleanup(cccl_device_for_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_for_compile(
    cccl_device_for_build_result_t* build, cccl_iterator_t d_data, cccl_op_t op, int cc_major,
    int cc_minor, const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_for_link_ltoir(
    cccl_device_for_build_result_t* build, const void** blobs, const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_for_serialize(const cccl_device_for_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_for_deserialize(cccl_device_for_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_for_load(cccl_device_for_build_result_t* build);

CCCL_C_END

#endif
