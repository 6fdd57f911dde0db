/* Reduce: init op in[0] op in[1] ..., with operands kept in order. */
#ifndef CCCL_C_REDUCE_H
#define CCCL_C_REDUCE_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* Runs where `in` lives. `init` is host memory, or NULL for the operator's identity. `out` may be
 * host memory for a device input; the call then waits. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_reduce(const void* in, void* out, uint64_t n,
                                                     cccl_type_enum type, cccl_op_kind_t op,
                                                     const void* init, cccl_stream_t stream);

typedef struct cccl_device_reduce_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_determinism_t determinism;
  cccl_build_handle_t handle;
} cccl_device_reduce_build_result_t;

/* Compiles, then loads. The accumulator has init's type. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_build(
    cccl_device_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_value_t init, cccl_determinism_t determinism, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_build_ex(
    cccl_device_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_value_t init, cccl_determinism_t determinism, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);

/* With d_temp_storage NULL, only sets *temp_storage_bytes. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_reduce(cccl_device_reduce_build_result_t build, void* d_temp_storage,
                   size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out,
                   uint64_t num_items, cccl_op_t op, cccl_value_t init, cccl_stream_t stream);
/* The same computation: giving up determinism would buy no speed. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_nondeterministic(
    cccl_device_reduce_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
    cccl_value_t init, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t cccl_device_reduce_cleanup(cccl_device_reduce_build_result_t* build);

/* Ahead of time. Of these, only _load needs a GPU. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_compile(
    cccl_device_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_value_t init, cccl_determinism_t determinism, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_reduce_link_ltoir(cccl_device_reduce_build_result_t* build, const void** blobs,
                              const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_serialize(
    const cccl_device_reduce_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_deserialize(
    cccl_device_reduce_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_reduce_load(cccl_device_reduce_build_result_t* build);

CCCL_C_END

#endif
