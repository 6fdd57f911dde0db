/* Stable sort of primitive keys, or of keys with values, by the bits of each key's image.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses.
 *
 * A key's image is an unsigned integer of the same size that sorts as the key does:
 *   unsigned  the key's bits
 *   signed    the bits, with the top one flipped
 *   float     the bits, with the top one flipped if it was clear, and otherwise with all flipped
 * -0 ties with +0. A NaN goes first or last by its sign, but merge_sort.h puts every NaN last. */
#ifndef CCCL_C_RADIX_SORT_H
#define CCCL_C_RADIX_SORT_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

typedef struct cccl_device_radix_sort_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_radix_sort_build_result_t;

/* Compiles and loads. A NULL pointer for the values means keys only. The inputs may be
 * iterators, and values structs; a run's outputs are pointers to the same types. `decomposer`
 * must have a NULL or empty name (or else CCCL_ERROR_UNSUPPORTED), and decomposer_return_type is
 * ignored. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_radix_sort_build(
    cccl_device_radix_sort_build_result_t* build, cccl_sort_order_t sort_order,
    cccl_iterator_t d_keys_in, cccl_iterator_t d_values_in, cccl_op_t decomposer,
    const char* decomposer_return_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_radix_sort_build_ex(
    cccl_device_radix_sort_build_result_t* build, cccl_sort_order_t sort_order,
    cccl_iterator_t d_keys_in, cccl_iterator_t d_values_in, cccl_op_t decomposer,
    const char* decomposer_return_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);

/* Sorts by bits begin_bit up to but excluding end_bit of the image, bit 0 being the lowest; with
 * no bits, the order stays. Inputs and outputs must not overlap.
 *
 * *selector, in host memory, says on return where the result will be: 0 in the inputs, 1 in the
 * outputs. Without is_overwrite_okay that is 1, and the inputs are kept. With it the sort may
 * overwrite the inputs, which saves temporary storage. The size query needs the same
 * is_overwrite_okay and a valid `selector`, which it sets to 0. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_radix_sort(
    cccl_device_radix_sort_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_keys_in, cccl_iterator_t d_keys_out, cccl_iterator_t d_values_in,
    cccl_iterator_t d_values_out, cccl_op_t decomposer, uint64_t num_items, int begin_bit,
    int end_bit, bool is_overwrite_okay, int* selector, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t
cccl_device_radix_sort_cleanup(cccl_device_radix_sort_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_radix_sort_compile(
    cccl_device_radix_sort_build_result_t* build, cccl_sort_order_t sort_order,
    cccl_iterator_t d_keys_in, cccl_iterator_t d_values_in, cccl_op_t decomposer,
    const char* decomposer_return_type, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_radix_sort_link_ltoir(cccl_device_radix_sort_build_result_t* build, const void** blobs,
                                  const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_radix_sort_serialize(
    const cccl_device_radix_sort_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_radix_sort_deserialize(
    cccl_device_radix_sort_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_radix_sort_load(cccl_device_radix_sort_build_result_t* build);

CCCL_C_END

#endif
