/* Segmented sorts: each segment is sorted on its own, stably, and stays in its place.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses.
 *
 * See also "Segments" in types.h. NULL value pointers at build mean keys only. */
#ifndef CCCL_C_SEGMENTED_SORT_H
#define CCCL_C_SEGMENTED_SORT_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* cccl_merge_sort of each segment, in place: see "One call" in types.h. There are n keys, and
 * segment i runs from offsets[i] to offsets[i + 1]. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_segmented_sort(void* keys, cccl_type_enum key_type, void* values, size_t value_size,
                    uint64_t n, const void* offsets, cccl_type_enum offset_type,
                    uint64_t num_segments, cccl_op_kind_t order, cccl_stream_t stream);

typedef struct cccl_device_segmented_sort_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_segmented_sort_build_result_t;

/* Compiles and loads a sort of primitive keys in the order of radix_sort.h. A run's outputs are
 * pointers to the inputs' types. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_sort_build(
    cccl_device_segmented_sort_build_result_t* build, cccl_sort_order_t sort_order,
    cccl_iterator_t d_keys_in, cccl_iterator_t d_values_in, cccl_iterator_t start_offset_in,
    cccl_iterator_t end_offset_in, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_sort_build_ex(
    cccl_device_segmented_sort_build_result_t* build, cccl_sort_order_t sort_order,
    cccl_iterator_t d_keys_in, cccl_iterator_t d_values_in, cccl_iterator_t start_offset_in,
    cccl_iterator_t end_offset_in, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);

/* The arrays hold num_items elements, and inputs and outputs must not overlap. is_overwrite_okay
 * and `selector` are those of cccl_device_radix_sort. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_sort(
    cccl_device_segmented_sort_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_keys_in, cccl_iterator_t d_keys_out,
    cccl_iterator_t d_values_in, cccl_iterator_t d_values_out, uint64_t num_items,
    uint64_t num_segments, cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in,
    bool is_overwrite_okay, int* selector, cccl_stream_t stream);

/* Compiles and loads a sort with the `op`, the conversions and the promises of merge_sort.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_merge_sort_build(
    cccl_device_segmented_sort_build_result_t* build, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op, int cc_major,
    int cc_minor, const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_merge_sort_build_ex(
    cccl_device_segmented_sort_build_result_t* build, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op, int cc_major,
    int cc_minor, const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);

/* The arrays hold num_items elements. Each output may be exactly its input. If an input and an
 * output share memory through an iterator, they must do so position for position. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_merge_sort(
    cccl_device_segmented_sort_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_keys_in, cccl_iterator_t d_keys_out,
    cccl_iterator_t d_values_in, cccl_iterator_t d_values_out, uint64_t num_items,
    uint64_t num_segments, cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in,
    cccl_op_t op, cccl_stream_t stream);

/* Compiles and loads the same sort for equal segments. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_sort_build(
    cccl_device_segmented_sort_build_result_t* build, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
    cccl_op_t op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_sort_build_ex(
    cccl_device_segmented_sort_build_result_t* build, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
    cccl_op_t op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

/* Sorts along the middle axis. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_sort(
    cccl_device_segmented_sort_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_keys_in, cccl_iterator_t d_keys_out,
    cccl_iterator_t d_values_in, cccl_iterator_t d_values_out, uint64_t outer, uint64_t length,
    uint64_t inner, cccl_op_t op, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t
cccl_device_segmented_sort_cleanup(cccl_device_segmented_sort_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_sort_compile(
    cccl_device_segmented_sort_build_result_t* build, cccl_sort_order_t sort_order,
    cccl_iterator_t d_keys_in, cccl_iterator_t d_values_in, cccl_iterator_t start_offset_in,
    cccl_iterator_t end_offset_in, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_merge_sort_compile(
    cccl_device_segmented_sort_build_result_t* build, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
    cccl_iterator_t start_offset_in, cccl_iterator_t end_offset_in, cccl_op_t op, int cc_major,
    int cc_minor, const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_equal_segmented_sort_compile(
    cccl_device_segmented_sort_build_result_t* build, cccl_iterator_t d_keys_in,
    cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
    cccl_op_t op, int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_segmented_sort_link_ltoir(cccl_device_segmented_sort_build_result_t* build,
                                      const void** blobs, const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_sort_serialize(
    const cccl_device_segmented_sort_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_segmented_sort_deserialize(
    cccl_device_segmented_sort_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_segmented_sort_load(cccl_device_segmented_sort_build_result_t* build);

CCCL_C_END

#endif
