// The parts of the GPU benchmark that nvcc compiles: CUB's algorithms, and making and comparing
// data.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace bench {

enum class Element : uint8_t { int8, int32, int64, float32, float64, wide, pairs };
enum class Pattern : uint8_t { random, small, sorted, reversed, equal };

// Added and ordered field by field, and by `first` alone.
struct Wide {
  int64_t first;
  int64_t second;
};

// With Element::pairs, keys and items are both int32.
struct Job {
  void* storage;
  size_t* storage_bytes;
  const void* in;
  void* out;
  const void* in_items;
  void* out_items;
  uint32_t n;
  cudaStream_t stream;
};

cudaError_t cub_reduce(Element element, const Job& job);
cudaError_t cub_scan(Element element, const Job& job);
cudaError_t cub_merge_sort(Element element, const Job& job);
cudaError_t cub_radix_sort(Element element, const Job& job);

// The pattern repeats every `period` elements. Pattern::small gives -1, 0 and 1, whose float sums
// are exact in any order.
void fill(Element element, Pattern pattern, void* data, size_t count, size_t period, uint64_t seed);
bool are_equal(const void* a, const void* b, size_t bytes);
void launch_empty_kernel(cudaStream_t stream);

}  // namespace bench
