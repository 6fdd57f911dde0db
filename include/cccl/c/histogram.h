/* Histogram: counts samples in bins of equal width.
 * types.h has what all algorithms share: building, running, waiting, ownership and statuses.
 *
 * The bins run from the lower level up to but excluding the upper one. Other samples, and NaN,
 * are dropped. Samples and levels are primitives, and convert to their C++ common type, with
 * 16-bit floats as float. A sample's bin is:
 *   integers  (sample - lower) * bins / (upper - lower), exact and rounded down
 *   floats    (sample - lower) * (bins / (upper - lower)), truncated, and at most the last bin
 * These give CCCL_ERROR_INVALID_ARGUMENT: no bins; levels that are not finite and rising; a
 * negative level when the common type is the samples' unsigned type; and integer levels for which
 * (upper - lower) * bins overflows 64 bits. */
#ifndef CCCL_C_HISTOGRAM_H
#define CCCL_C_HISTOGRAM_H

#include <cccl/c/types.h>

CCCL_C_BEGIN

/* Fills counts[0 .. bins) from n samples: see "One call" in types.h. `lower` and `upper` are
 * host memory, of level_type. Floats are binned as by cccl_device_histogram_exact_edges. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_histogram(
    const void* samples, uint64_t n, cccl_type_enum sample_type, int64_t* counts, int bins,
    const void* lower, const void* upper, cccl_type_enum level_type, cccl_stream_t stream);

typedef struct cccl_device_histogram_build_result_t {
  int cc;        /* 10 * major + minor, or CCCL_CC_HOST */
  void* payload; /* read-only; owned by the build */
  size_t payload_size;
  cccl_payload_kind_t payload_kind;
  cccl_build_handle_t handle;
} cccl_device_histogram_build_result_t;

/* Compiles and loads. Both channel counts must be 1 and is_evenly_segmented true, or it gives
 * CCCL_ERROR_UNSUPPORTED. d_output_histograms is a pointer to 32- or 64-bit integers.
 * num_output_levels_val, num_rows and row_stride_samples are ignored: one build serves all. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_histogram_build(
    cccl_device_histogram_build_result_t* build, int num_channels, int num_active_channels,
    cccl_iterator_t d_samples, int num_output_levels_val, cccl_iterator_t d_output_histograms,
    cccl_type_info level_type, int64_t num_rows, int64_t row_stride_samples,
    bool is_evenly_segmented, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_histogram_build_ex(
    cccl_device_histogram_build_result_t* build, int num_channels, int num_active_channels,
    cccl_iterator_t d_samples, int num_output_levels_val, cccl_iterator_t d_output_histograms,
    cccl_type_info level_type, int64_t num_rows, int64_t row_stride_samples,
    bool is_evenly_segmented, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);

/* Overwrites all num_output_levels - 1 counters. num_output_levels holds an int, and both levels
 * have the build's level_type. Row r has num_row_pixels samples, from position r *
 * row_stride_samples. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_histogram_even(
    cccl_device_histogram_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_samples, cccl_iterator_t d_output_histograms, cccl_value_t num_output_levels,
    cccl_value_t lower_level, cccl_value_t upper_level, int64_t num_row_pixels, int64_t num_rows,
    int64_t row_stride_samples, cccl_stream_t stream);

/* The same, but for floats bins / (upper - lower) is rounded up rather than to nearest. A sample
 * exactly on an edge is then always in the bin that starts there, as 49 is with two bins from 0 to
 * 98. One that is a few rounding errors below an edge may be too. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_histogram_exact_edges(
    cccl_device_histogram_build_result_t build, void* d_temp_storage, size_t* temp_storage_bytes,
    cccl_iterator_t d_samples, cccl_iterator_t d_output_histograms, cccl_value_t num_output_levels,
    cccl_value_t lower_level, cccl_value_t upper_level, int64_t num_row_pixels, int64_t num_rows,
    int64_t row_stride_samples, cccl_stream_t stream);

/* Ends the build for every copy, and zeroes this one. */
CCCL_C_API cccl_status_t cccl_device_histogram_cleanup(cccl_device_histogram_build_result_t* build);

/* The steps of _build apart, and stored builds: see "Ahead of time" in types.h. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_histogram_compile(
    cccl_device_histogram_build_result_t* build, int num_channels, int num_active_channels,
    cccl_iterator_t d_samples, int num_output_levels_val, cccl_iterator_t d_output_histograms,
    cccl_type_info level_type, int64_t num_rows, int64_t row_stride_samples,
    bool is_evenly_segmented, int cc_major, int cc_minor, const char* cub_path,
    const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
    cccl_build_config* config);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_histogram_link_ltoir(cccl_device_histogram_build_result_t* build, const void** blobs,
                                 const size_t* sizes, size_t count);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_histogram_serialize(
    const cccl_device_histogram_build_result_t* build, void** buffer, size_t* size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_device_histogram_deserialize(
    cccl_device_histogram_build_result_t* build, const void* buffer, size_t size);
CCCL_C_API CCCL_C_MUST_USE cccl_status_t
cccl_device_histogram_load(cccl_device_histogram_build_result_t* build);

CCCL_C_END

#endif
