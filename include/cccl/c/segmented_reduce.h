/* Segmented reduce: one result for each segment, with operands kept in order.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses.
 *
 * The operator and the conversions are those of reduce.h; see also "Segments" in types.h. Here
 * segments may overlap. The output is apart from the input. */
#ifndef CCCL_C_SEGMENTED_REDUCE_H
#define CCCL_C_SEGMENTED_REDUCE_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* out[i] = init op in[offsets[i]] ... op in[offsets[i + 1] - 1], with a built-in `op`: see "One
 * call" in types.h. `in` holds n elements of `type`, and `offsets` num_segments + 1 integers.
 * `init` is host memory, or NULL for the operator's identity. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_segmented_reduce(const void* in, void* out, uint64_t n, const void* offsets,
                      cccl_type_enum offset_type, uint64_t num_segments, cccl_type_enum type,
                      cccl_op_kind_t op, const void* init, cccl_stream_t stream);

typedef struct cccl_device_segmented_reduce_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_segmented_reduce_build_result_t;

/* Compiles and loads, for the next three functions. The accumulator has init's type. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_reduce_build(
    cccl_device_segmented_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op, cccl_value_t init,
    int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_reduce_build_ex(
    cccl_device_segmented_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op, cccl_value_t init,
    int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

/* d_out[i] = init op the elements of segment i, or `init` if it has none. Offsets are checked
 * against the end of d_in's allocation; d_in may be NULL if every segment is empty.
 * max_segment_size is ignored: no shape needs a hint. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_reduce(
    cccl_device_segmented_reduce_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_segments,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op, cccl_value_t init,
    size_t max_segment_size, cccl_stream_t stream);

/* The same for a d_in of num_items elements, against which offsets are checked. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_reduce_bounded(
    cccl_device_segmented_reduce_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items,
    uint64_t num_segments, cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in,
    cccl_op_t op, cccl_value_t init, cccl_stream_t stream);

/* The same with no initial value. An empty segment gives CCCL_ERROR_INVALID_ARGUMENT. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_reduce_no_init(
    cccl_device_segmented_reduce_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items,
    uint64_t num_segments, cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in,
    cccl_op_t op, cccl_stream_t stream);

/* Compiles and loads, for the next two functions. init_type is the accumulator's. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_reduce_build(
    cccl_device_segmented_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_reduce_build_ex(
    cccl_device_segmented_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);

/* Reduces the middle axis of d_in, after `init`, into the outer x inner elements of d_out. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_reduce(
    cccl_device_segmented_reduce_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t outer,
    uint64_t length, uint64_t inner, cccl_op_t op, cccl_value_t init, cccl_stream_t stream);

/* The same with no initial value. Segments of length 0 give CCCL_ERROR_INVALID_ARGUMENT. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_reduce_no_init(
    cccl_device_segmented_reduce_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t outer,
    uint64_t length, uint64_t inner, cccl_op_t op, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t
cccl_device_segmented_reduce_cleanup(cccl_device_segmented_reduce_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_reduce_compile(
    cccl_device_segmented_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op, cccl_value_t init,
    int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_reduce_compile(
    cccl_device_segmented_reduce_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_segmented_reduce_link_ltoir(cccl_device_segmented_reduce_build_result_t* build,
                                        const void** blobs, const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_reduce_serialize(
    const cccl_device_segmented_reduce_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_reduce_deserialize(
    cccl_device_segmented_reduce_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_segmented_reduce_load(cccl_device_segmented_reduce_build_result_t* build);

CCCL_C_END

#endif
