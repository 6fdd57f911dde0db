/* Binary search: where each of many values belongs in sorted data.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses.
 *
 * A value's lower bound is the first position whose element does not go before the value. Its
 * upper bound is the first position whose element goes after it. Either is num_items if there is
 * no such position. Data that is not sorted gives some position from 0 to num_items. */
#ifndef CCCL_C_BINARY_SEARCH_H
#define CCCL_C_BINARY_SEARCH_H

#include <cccl/c/transform.h>

CCCL_C_BEGIN

/* out[j] is the lower bound of values[j] in the n elements of `sorted`: see "One call" in
 * types.h. Both arrays hold `type`. `order` is CCCL_LESS or CCCL_GREATER, as for
 * cccl_merge_sort. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_lower_bound(const void* sorted, uint64_t n,
                                                          const void* values, uint64_t num_values,
                                                          cccl_type_enum type, int64_t* out,
                                                          cccl_op_kind_t order,
                                                          cccl_stream_t stream);

/* Likewise the upper bound. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_upper_bound(const void* sorted, uint64_t n,
                                                          const void* values, uint64_t num_values,
                                                          cccl_type_enum type, int64_t* out,
                                                          cccl_op_kind_t order,
                                                          cccl_stream_t stream);

typedef struct cccl_device_binary_search_build_result_t {
  cccl_device_transform_build_result_t transform; /* not for the functions of transform.h */
  size_t op_state_size;
  size_t op_state_alignment;
} cccl_device_binary_search_build_result_t;

/* Compiles and loads. Primitive values convert to d_data's type, and d_out holds integers. `op`
 * is true when `left` goes first:
 *   void op(const T* left, const T* right, bool* result)
 * or on a primitive type one of the six comparisons, CCCL_LOGICAL_AND or CCCL_LOGICAL_OR.
 * CCCL_LESS and CCCL_GREATER put NaN last, as merge sort does. Code cannot be linked later. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_search_build(
    cccl_device_binary_search_build_result_t* build, cccl_binary_search_mode_t mode,
    cccl_iterator_t d_data, cccl_iterator_t d_values, cccl_iterator_t d_out, cccl_op_t op,
    int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_search_build_ex(
    cccl_device_binary_search_build_result_t* build, cccl_binary_search_mode_t mode,
    cccl_iterator_t d_data, cccl_iterator_t d_values, cccl_iterator_t d_out, cccl_op_t op,
    int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

/* d_out[j] is the bound of d_values[j], for j < num_values. d_out may be exactly d_values, and
 * its type must hold num_items. Takes no temporary storage. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_binary_search(cccl_device_binary_search_build_result_t build, cccl_iterator_t d_data,
                          uint64_t num_items, cccl_iterator_t d_values, uint64_t num_values,
                          cccl_iterator_t d_out, cccl_op_t op, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t
cccl_device_binary_search_cleanup(cccl_device_binary_search_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_search_compile(
    cccl_device_binary_search_build_result_t* build, cccl_binary_search_mode_t mode,
    cccl_iterator_t d_data, cccl_iterator_t d_values, cccl_iterator_t d_out, cccl_op_t op,
    int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_search_serialize(
    const cccl_device_binary_search_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_search_deserialize(
    cccl_device_binary_search_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_binary_search_load(cccl_device_binary_search_build_result_t* build);

/* Always fails, since a search takes all its code at _compile. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_binary_search_link_ltoir(
    cccl_device_binary_search_build_result_t* build, const void** blobs, const size_t* sizes,
    size_t count, const char* kernel_lowered_name, size_t values_value_size,
    size_t output_value_size, size_t op_state_size, size_t op_state_alignment, int cc_major,
    int cc_minor);

CCCL_C_END

#endif
