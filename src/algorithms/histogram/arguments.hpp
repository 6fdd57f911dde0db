// Checks the arguments that only a histogram has.
#pragma once

#include "algorithms/histogram/histogram.hpp"

namespace cccl_c::histogram {

void check_form(int channels, int active_channels, bool is_even, Problems& problems);

cccl_rt::Levels read_levels(const Spec& spec, const cccl_value_t& count, const cccl_value_t& lower,
                            const cccl_value_t& upper, Rounding rounding);

// Fills in the rows of `args`, and gives the samples' extent.
uint64_t read_rows(int64_t length, int64_t rows, int64_t stride, cccl_rt::HistogramArgs& args);

}  // namespace cccl_c::histogram
