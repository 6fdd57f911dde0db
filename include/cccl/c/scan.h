/* Prefix scans, with operands kept in order. In all of them the output may be exactly the input.
 * The operator and the conversions are those of reduce.h.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses. */
#ifndef CCCL_C_SCAN_H
#define CCCL_C_SCAN_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* out[i] = init op in[0] ... op in[i] for i < n, with a built-in `op`: see "One call" in
 * types.h. `in`, `out` and `init` hold `type`. `init` is host memory, or NULL for none. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_inclusive_scan(const void* in, void* out, uint64_t n,
                                                             cccl_type_enum type, cccl_op_kind_t op,
                                                             const void* init,
                                                             cccl_stream_t stream);

/* out[0] = init, and out[i] = init op in[0] ... op in[i - 1]. The arguments are those of
 * cccl_inclusive_scan, but a NULL `init` is the operator's identity. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_exclusive_scan(const void* in, void* out, uint64_t n,
                                                             cccl_type_enum type, cccl_op_kind_t op,
                                                             const void* init,
                                                             cccl_stream_t stream);

typedef struct cccl_device_scan_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_scan_build_result_t;

/* Compiles and loads. `init` is the accumulator's type, also under CCCL_NO_INIT. force_inclusive
 * and init_kind choose the one run function that takes this build; the others give
 * CCCL_ERROR_INVALID_ARGUMENT. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_scan_build(
    cccl_device_scan_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind,
    int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_scan_build_ex(
    cccl_device_scan_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind,
    int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);

/* d_out[0] = init, and d_out[i] = init op d_in[0] ... op d_in[i - 1]. `init` is read before the
 * call returns. Build with force_inclusive false and CCCL_VALUE_INIT. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_exclusive_scan(
    cccl_device_scan_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
    cccl_value_t init, cccl_stream_t stream);

/* d_out[i] = init op d_in[0] ... op d_in[i]. `init` is read before the call returns. Build with
 * force_inclusive true and CCCL_VALUE_INIT. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_inclusive_scan(
    cccl_device_scan_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
    cccl_value_t init, cccl_stream_t stream);

/* d_out[i] = d_in[0] op ... op d_in[i]. Build with force_inclusive true and CCCL_NO_INIT. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_inclusive_scan_no_init(
    cccl_device_scan_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
    cccl_stream_t stream);

/* cccl_device_exclusive_scan, with an init that earlier work on the stream may still be making:
 * a CCCL_POINTER to one accumulator in the target's memory, read when the scan runs. Build with
 * force_inclusive false and CCCL_FUTURE_VALUE_INIT. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_exclusive_scan_future_value(
    cccl_device_scan_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
    cccl_iterator_t init, cccl_stream_t stream);

/* cccl_device_inclusive_scan, with `init` a CCCL_POINTER to one accumulator in the target's
 * memory, read when the scan runs. Build with force_inclusive true and CCCL_FUTURE_VALUE_INIT. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_inclusive_scan_future_value(
    cccl_device_scan_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items, cccl_op_t op,
    cccl_iterator_t init, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t cccl_device_scan_cleanup(cccl_device_scan_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_scan_compile(
    cccl_device_scan_build_result_t* build, cccl_iterator_t d_in, cccl_iterator_t d_out,
    cccl_op_t op, cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind,
    int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
    const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_scan_link_ltoir(
    cccl_device_scan_build_result_t* build, const void** blobs, const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_scan_serialize(
    const cccl_device_scan_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_scan_deserialize(
    cccl_device_scan_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_scan_load(cccl_device_scan_build_result_t* build);

CCCL_C_END

#endif
