/* Three-way partition: splits the elements by two predicates, keeping input order in each part.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses. */
#ifndef CCCL_C_THREE_WAY_PARTITION_H
#define CCCL_C_THREE_WAY_PARTITION_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

typedef struct cccl_device_three_way_partition_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_three_way_partition_build_result_t;

/* Compiles and loads. Each predicate is
 *   void op(const T* element, bool* result)
 * or a built-in: CCCL_LOGICAL_NOT on any primitive type, or CCCL_IDENTITY, CCCL_NEGATE or
 * CCCL_BIT_NOT on CCCL_BOOLEAN. _compile may leave the code of both to _link_ltoir, but not of
 * one alone (CCCL_ERROR_INVALID_ARGUMENT). */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_three_way_partition_build(
    cccl_device_three_way_partition_build_result_t* build, cccl_iterator_t d_in,
    cccl_iterator_t d_first_part_out, cccl_iterator_t d_second_part_out,
    cccl_iterator_t d_unselected_out, cccl_iterator_t d_num_selected_out,
    cccl_op_t select_first_part_op, cccl_op_t select_second_part_op, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_three_way_partition_build_ex(
    cccl_device_three_way_partition_build_result_t* build, cccl_iterator_t d_in,
    cccl_iterator_t d_first_part_out, cccl_iterator_t d_second_part_out,
    cccl_iterator_t d_unselected_out, cccl_iterator_t d_num_selected_out,
    cccl_op_t select_first_part_op, cccl_op_t select_second_part_op, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);

/* An element goes to d_first_part_out if the first predicate holds, or else to d_second_part_out
 * if the second holds, or else to d_unselected_out. The first predicate runs exactly once for
 * each element, and the second only where the first failed. d_num_selected_out gets two
 * elements: the sizes of the first and second parts. The outputs must be apart from d_in. Each
 * part may be shorter than num_items: see "Compacted outputs" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_three_way_partition(
    cccl_device_three_way_partition_build_result_t build, void* d_temp_storage,
    size_t* temp_storage_bytes, cccl_iterator_t d_in, cccl_iterator_t d_first_part_out,
    cccl_iterator_t d_second_part_out, cccl_iterator_t d_unselected_out,
    cccl_iterator_t d_num_selected_out, cccl_op_t select_first_part_op,
    cccl_op_t select_second_part_op, uint64_t num_items, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t
cccl_device_three_way_partition_cleanup(cccl_device_three_way_partition_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_three_way_partition_compile(
    cccl_device_three_way_partition_build_result_t* build, cccl_iterator_t d_in,
    cccl_iterator_t d_first_part_out, cccl_iterator_t d_second_part_out,
    cccl_iterator_t d_unselected_out, cccl_iterator_t d_num_selected_out,
    cccl_op_t select_first_part_op, cccl_op_t select_second_part_op, int cc_major, int cc_minor,
    const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
    const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_three_way_partition_link_ltoir(cccl_device_three_way_partition_build_result_t* build,
                                           const void** blobs, const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_three_way_partition_serialize(
    const cccl_device_three_way_partition_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_three_way_partition_deserialize(
    cccl_device_three_way_partition_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_three_way_partition_load(cccl_device_three_way_partition_build_result_t* build);

CCCL_C_END

#endif
