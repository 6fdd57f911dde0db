// The algorithms, as the lifecycle sees them.
#pragma once

#include "lifecycle/gpu_algorithm.hpp"

namespace cccl_c::algorithms {

extern const GpuAlgorithm reduce;
extern const GpuAlgorithm scan;
extern const GpuAlgorithm merge_sort;

}  // namespace cccl_c::algorithms
