// Stable sort of keys, or of keys and items.
#pragma once

#include "lifecycle/algorithm.hpp"
#include "model/sorts.hpp"

namespace cccl_c::merge_sort {

extern const Algorithm algorithm;

}  // namespace cccl_c::merge_sort
