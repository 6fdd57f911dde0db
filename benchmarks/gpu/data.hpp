// Makes and compares arrays on the GPU, on the default stream.
#pragma once

#include <cuda_runtime_api.h>

#include "../job.hpp"

namespace bench {

// `small` gives -1, 0 and 1, whose float sums are exact in any order.
enum class Pattern : uint8_t { random, small, sorted, reversed, equal };

// Integers from `low` up to but excluding `high`.
struct Range {
  int low;
  int high;
};

// The pattern repeats every `period` elements.
void fill_pattern(Element element, void* data, size_t count, Pattern pattern, size_t period,
                  uint64_t seed);
// Each element is drawn from `chosen` with probability `share`, and otherwise from `others`.
void fill_mixture(Element element, void* data, size_t count, double share, Range chosen,
                  Range others);
// Runs of equal keys: one starts at a random place in each group of `mean_length` elements.
void fill_runs(Element element, void* data, size_t count, size_t mean_length);
// Element i is first + i * step, but at most `last`.
void fill_steps(int32_t* data, size_t count, int64_t first, int64_t step, int64_t last);

// The first byte that differs, or else `bytes`.
size_t mismatch(const void* a, const void* b, size_t bytes);
void launch_empty_kernel(cudaStream_t stream);

}  // namespace bench
