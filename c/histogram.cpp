#include "algorithms/histogram/histogram.hpp"

#include <cccl/c/histogram.h>

#include "algorithms/histogram/arguments.hpp"
#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_histogram_build_result_t;

namespace {

cccl_status_t run(const char* function, histogram::Rounding rounding, const Result& build,
                  void* d_temp_storage, size_t* temp_storage_bytes, cccl_iterator_t d_samples,
                  cccl_iterator_t d_output_histograms, cccl_value_t num_output_levels,
                  cccl_value_t lower_level, cccl_value_t upper_level, int64_t num_row_pixels,
                  int64_t num_rows, int64_t row_stride_samples, cccl_stream_t stream) {
  cccl_rt::HistogramArgs args{};
  return run_export(
      histogram::algorithm, build.handle,
      {.function = function,
       .storage = d_temp_storage,
       .storage_bytes = temp_storage_bytes,
       .iterators = {&d_samples, &d_output_histograms},
       .parameters = &args,
       .stream = stream},
      [&](const Spec& spec, RunArguments& arguments) {
        Problems problems;
        problems.check([&] {
          args.levels =
              histogram::read_levels(spec, num_output_levels, lower_level, upper_level, rounding);
        });
        problems.check([&] {
          arguments.n = histogram::read_rows(num_row_pixels, num_rows, row_stride_samples, args);
        });
        problems.raise_if_any();
        arguments.shape.count = args.levels.bins;
      });
}

}  // namespace

cccl_status_t cccl_device_histogram_even(Result build, void* d_temp_storage,
                                         size_t* temp_storage_bytes, cccl_iterator_t d_samples,
                                         cccl_iterator_t d_output_histograms,
                                         cccl_value_t num_output_levels, cccl_value_t lower_level,
                                         cccl_value_t upper_level, int64_t num_row_pixels,
                                         int64_t num_rows, int64_t row_stride_samples,
                                         cccl_stream_t stream) {
  return run(__func__, histogram::Rounding::nearest, build, d_temp_storage, temp_storage_bytes,
             d_samples, d_output_histograms, num_output_levels, lower_level, upper_level,
             num_row_pixels, num_rows, row_stride_samples, stream);
}

cccl_status_t cccl_device_histogram_exact_edges(
    Result build, void* d_temp_storage, size_t* temp_storage_bytes, cccl_iterator_t d_samples,
    cccl_iterator_t d_output_histograms, cccl_value_t num_output_levels, cccl_value_t lower_level,
    cccl_value_t upper_level, int64_t num_row_pixels, int64_t num_rows, int64_t row_stride_samples,
    cccl_stream_t stream) {
  return run(__func__, histogram::Rounding::up, build, d_temp_storage, temp_storage_bytes,
             d_samples, d_output_histograms, num_output_levels, lower_level, upper_level,
             num_row_pixels, num_rows, row_stride_samples, stream);
}

CCCL_C_DEFINE_BUILDS(histogram, histogram::algorithm,
                     (Result * build, int num_channels, int num_active_channels,
                      cccl_iterator_t d_samples, int /*num_output_levels_val*/,
                      cccl_iterator_t d_output_histograms, cccl_type_info level_type,
                      int64_t /*num_rows*/, int64_t /*row_stride_samples*/,
                      bool is_evenly_segmented),
                     (
                             .iterators = {&d_samples, &d_output_histograms}, .init = &level_type,
                             .check_rest = [&](Problems& problems) {
                               histogram::check_form(num_channels, num_active_channels,
                                                     is_evenly_segmented, problems);
                             }))
CCCL_C_DEFINE_LIFE_CYCLE(histogram, Result)
