// Lists of sizes, each in ascending order. Tile sizes are tuning values, so no test assumes one.
#pragma once

#include "support/target.hpp"

#include <vector>

namespace cccl_test {

using Sizes = std::vector<size_t>;

// Past the size at which a GPU sort starts to merge four runs in a pass.
inline constexpr size_t kLargeSort = 5'300'007;

// About twenty, up to where several blocks, threads and passes are at work.
Sizes few_sizes(Target target, size_t element_bytes);

// Those, 0 to 70, and the neighbours of small multiples of 128 and of powers of two.
Sizes many_sizes(Target target, size_t element_bytes);

// On the GPU, also the neighbours of every tile size that the tuning could choose.
Sizes tile_edges(Target target, size_t element_bytes);

// On both sides of the sizes at which kernels change, up to `largest`.
Sizes large_sizes(Target target, size_t largest = 10'000'019);

}  // namespace cccl_test
