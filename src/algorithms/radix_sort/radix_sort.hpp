// Stable sort by a window of the bits of each key's image.
#pragma once

#include "lifecycle/algorithm.hpp"
#include "model/sorts.hpp"

namespace cccl_c::radix_sort {

extern const Algorithm algorithm;

void refuse_decomposer(const cccl_op_t& decomposer);

}  // namespace cccl_c::radix_sort
