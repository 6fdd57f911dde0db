#pragma once

#include <cccl/c/types.h>

namespace cccl_c::histogram {

// cccl_histogram.
void run_in_one_call(const void* samples, uint64_t n, cccl_type_enum sample_type, int64_t* counts,
                     int bins, const void* lower, const void* upper, cccl_type_enum level_type,
                     cccl_stream_t stream);

}  // namespace cccl_c::histogram
