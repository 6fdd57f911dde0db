/* Transform: an element-wise function of one input or two.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses.
 *
 * Nothing converts: each iterator's value_type is the type that the operator takes or gives, and
 * a built-in with other types than those listed gives CCCL_ERROR_TYPE_MISMATCH. Built-ins wrap
 * on integers, and compute 16-bit floats in float. A build of one transform given to the other's
 * run gives CCCL_ERROR_INVALID_BUILD. */
#ifndef CCCL_C_TRANSFORM_H
#define CCCL_C_TRANSFORM_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

typedef struct cccl_device_transform_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_transform_build_result_t;

/* Compiles and loads. `op` is
 *   void op(const In* input, Out* result)
 * or a built-in on a primitive type:
 *   CCCL_IDENTITY, CCCL_NEGATE  Out is In
 *   CCCL_BIT_NOT                Out is In, which is no float. As in C++, every bool gives true
 *   CCCL_LOGICAL_NOT            Out is CCCL_BOOLEAN */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unary_transform_build(
    cccl_device_transform_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unary_transform_build_ex(
    cccl_device_transform_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

/* d_out[i] = op(d_in[i]), with exactly one call for each i, in any order. d_out may be exactly
 * d_in. Takes no temporary storage. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unary_transform(
    cccl_device_transform_build_result_t build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    uint64_t num_items, cccl_op_t op, cccl_stream_t stream);

/* Compiles and loads. `op` is
 *   void op(const In1* first, const In2* second, Out* result)
 * or a built-in on two inputs of one primitive type:
 *   CCCL_PLUS, _MINUS, _MULTIPLIES, _DIVIDES            Out is that type
 *   CCCL_MINIMUM, _MAXIMUM                              likewise; a NaN wins
 *   CCCL_MODULUS, _BIT_AND, _BIT_OR, _BIT_XOR           likewise, but no floats
 *   the six comparisons, CCCL_LOGICAL_AND, _LOGICAL_OR  Out is CCCL_BOOLEAN */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_transform_build(
    cccl_device_transform_build_result_t* build, cccl_iterator_t d_in1, cccl_iterator_t d_in2,
    cccl_iterator_t d_out, cccl_op_t op, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_transform_build_ex(
    cccl_device_transform_build_result_t* build, cccl_iterator_t d_in1, cccl_iterator_t d_in2,
    cccl_iterator_t d_out, cccl_op_t op, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);

/* d_out[i] = op(d_in1[i], d_in2[i]), with exactly one call for each i, in any order. d_out may
 * be exactly either input. Takes no temporary storage. Integer CCCL_DIVIDES or CCCL_MODULUS by
 * zero gives CCCL_ERROR_OPERATOR_FAILED with the element's index, so those runs wait. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_transform(
    cccl_device_transform_build_result_t build, cccl_iterator_t d_in1, cccl_iterator_t d_in2,
    cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t cccl_device_transform_cleanup(cccl_device_transform_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_unary_transform_compile(
    cccl_device_transform_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_transform_compile(
    cccl_device_transform_build_result_t* build, cccl_iterator_t d_in1, cccl_iterator_t d_in2,
    cccl_iterator_t d_out, cccl_op_t op, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_transform_link_ltoir(cccl_device_transform_build_result_t* build, const void** blobs,
                                 const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_transform_serialize(
    const cccl_device_transform_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_transform_deserialize(
    cccl_device_transform_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_transform_load(cccl_device_transform_build_result_t* build);

CCCL_C_END

#endif
