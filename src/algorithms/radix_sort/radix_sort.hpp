// Stable sort by a window of the bits of each key's image.
#pragma once

#include "lifecycle/algorithm.hpp"
#include "model/sorts.hpp"

namespace cccl_c::radix_sort {

extern const Algorithm algorithm;

}  // namespace cccl_c::radix_sort
