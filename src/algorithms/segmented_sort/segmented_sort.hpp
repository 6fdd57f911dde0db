// Stable sort of each segment.
#pragma once

#include "lifecycle/algorithm.hpp"
#include "model/sorts.hpp"

namespace cccl_c::segmented_sort {

extern const Algorithm by_image;       // with offsets and no operator
extern const Algorithm by_comparator;  // with offsets
extern const Algorithm equal;          // with a comparator

}  // namespace cccl_c::segmented_sort
