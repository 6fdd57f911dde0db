/* Reduce: init op in[0] op in[1] ..., with operands kept in order.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses.
 *
 * The operator of a reduce or a scan is associative, and need not commute. It is
 *   void op(const Accumulator* left, const Accumulator* right, Accumulator* result)
 * or a built-in on a primitive type:
 *   CCCL_PLUS, _MULTIPLIES           integers wrap
 *   CCCL_MINIMUM, _MAXIMUM           a NaN wins
 *   CCCL_LOGICAL_AND, _LOGICAL_OR    give 0 or 1
 *   CCCL_BIT_AND, _BIT_OR, _BIT_XOR  no floats
 *   CCCL_EQUAL_TO, _NOT_EQUAL_TO     CCCL_BOOLEAN only
 * Primitive inputs convert to the accumulator's type, and results to a pointer output's. An
 * output iterator must have the accumulator's type. Floats repeat bit for bit on one target. */
#ifndef CCCL_C_REDUCE_H
#define CCCL_C_REDUCE_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* Reduces in[0 .. n) to *out with a built-in `op`: see "One call" in types.h. `in`, `out` and
 * `init` hold `type`. `init` is host memory, or NULL for the operator's identity. `out` may be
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

/* Compiles and loads. The accumulator has init's type. Every `determinism` repeats from run to
 * run; CCCL_GPU_TO_GPU also forbids fused multiply-adds in `op`, so that GPUs agree. */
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

/* Writes the reduction of d_in's first num_items elements to d_out[0], or `init` if there are
 * none. `init` has the build's type, and is read before the call returns. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_reduce(cccl_device_reduce_build_result_t build, void* d_temp_storage,
                   size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out,
                   uint64_t num_items, cccl_op_t op, cccl_value_t init, cccl_stream_t stream);

/* The same as cccl_device_reduce: giving up determinism would buy no speed. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_nondeterministic(
    cccl_device_reduce_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
    cccl_value_t init, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t cccl_device_reduce_cleanup(cccl_device_reduce_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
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

/* The builds of CCCL 3.6, which take the accumulator's type and an init_kind: CCCL_VALUE_INIT,
 * or CCCL_NO_INIT. With the latter a run ignores its `init`, and with no items it leaves d_out
 * alone. To call them by their names without _v306, define CCCL_C_API_LEVEL as 306 before you
 * include any of these headers. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_v306_build(
    cccl_device_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init_type, cccl_init_kind_t init_kind,
    cccl_determinism_t determinism, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_v306_build_ex(
    cccl_device_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init_type, cccl_init_kind_t init_kind,
    cccl_determinism_t determinism, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_reduce_v306_compile(
    cccl_device_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init_type, cccl_init_kind_t init_kind,
    cccl_determinism_t determinism, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);

#if defined(CCCL_C_API_LEVEL) && CCCL_C_API_LEVEL >= 306
#define cccl_device_reduce_build cccl_device_reduce_v306_build
#define cccl_device_reduce_build_ex cccl_device_reduce_v306_build_ex
#define cccl_device_reduce_compile cccl_device_reduce_v306_compile
#endif

CCCL_C_END

#endif
