/* Segmented scans: each segment is scanned on its own, with operands kept in order.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses.
 *
 * The operator and the conversions are those of reduce.h; see also "Segments" in types.h. A
 * result goes to the position of its element, and the output may be exactly the input. Each
 * segment starts from `init`, which is read before the call returns. */
#ifndef CCCL_C_SEGMENTED_SCAN_H
#define CCCL_C_SEGMENTED_SCAN_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* cccl_inclusive_scan of each segment: see "One call" in types.h. `in` and `out` hold n elements
 * of `type`, and segment i runs from offsets[i] to offsets[i + 1]. `init` is host memory, or
 * NULL for none. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_segmented_inclusive_scan(
    const void* in, void* out, uint64_t n, const void* offsets, cccl_type_enum offset_type,
    uint64_t num_segments, cccl_type_enum type, cccl_op_kind_t op, const void* init,
    cccl_stream_t stream);

/* Likewise cccl_exclusive_scan. A NULL `init` is the operator's identity. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_segmented_exclusive_scan(
    const void* in, void* out, uint64_t n, const void* offsets, cccl_type_enum offset_type,
    uint64_t num_segments, cccl_type_enum type, cccl_op_kind_t op, const void* init,
    cccl_stream_t stream);

typedef struct cccl_device_segmented_scan_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_segmented_scan_build_result_t;

/* Compiles and loads, for the next three functions. init_type is the accumulator's. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_scan_build(
    cccl_device_segmented_scan_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op,
    cccl_type_info init_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_scan_build_ex(
    cccl_device_segmented_scan_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op,
    cccl_type_info init_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);

/* An exclusive scan of each segment. d_in and d_out hold num_items elements. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_exclusive_scan(
    cccl_device_segmented_scan_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items,
    uint64_t num_segments, cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in,
    cccl_op_t op, cccl_value_t init, cccl_stream_t stream);

/* The same, inclusive. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_inclusive_scan(
    cccl_device_segmented_scan_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items,
    uint64_t num_segments, cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in,
    cccl_op_t op, cccl_value_t init, cccl_stream_t stream);

/* The same, inclusive and with no initial value. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_inclusive_scan_no_init(
    cccl_device_segmented_scan_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items,
    uint64_t num_segments, cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in,
    cccl_op_t op, cccl_stream_t stream);

/* Compiles and loads, for the next three functions. init_type is the accumulator's. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_scan_build(
    cccl_device_segmented_scan_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_scan_build_ex(
    cccl_device_segmented_scan_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);

/* An exclusive scan along the middle axis. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_exclusive_scan(
    cccl_device_segmented_scan_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t outer,
    uint64_t length, uint64_t inner, cccl_op_t op, cccl_value_t init, cccl_stream_t stream);

/* The same, inclusive. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_inclusive_scan(
    cccl_device_segmented_scan_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t outer,
    uint64_t length, uint64_t inner, cccl_op_t op, cccl_value_t init, cccl_stream_t stream);

/* The same, inclusive and with no initial value. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_inclusive_scan_no_init(
    cccl_device_segmented_scan_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t outer,
    uint64_t length, uint64_t inner, cccl_op_t op, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t
cccl_device_segmented_scan_cleanup(cccl_device_segmented_scan_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_scan_compile(
    cccl_device_segmented_scan_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op,
    cccl_type_info init_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_scan_compile(
    cccl_device_segmented_scan_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_segmented_scan_link_ltoir(cccl_device_segmented_scan_build_result_t* build,
                                      const void** blobs, const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_scan_serialize(
    const cccl_device_segmented_scan_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_scan_deserialize(
    cccl_device_segmented_scan_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_segmented_scan_load(cccl_device_segmented_scan_build_result_t* build);

CCCL_C_END

#endif
