#include <type_traits>

#include "data.hpp"
#include "elements.cuh"

namespace bench {
namespace {

__device__ uint64_t random_bits(uint64_t index) {
  uint64_t bits = index * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  return bits ^ bits >> 32;
}

// Generators give a Wide, of which other types take the first field.
struct Patterned {
  Pattern pattern;
  size_t period;
  uint64_t seed;

  __device__ Wide operator()(size_t i) const {
    const uint64_t bits = random_bits(i + seed);
    const auto value = static_cast<int64_t>(pattern == Pattern::random     ? bits
                                            : pattern == Pattern::small    ? bits % 3 - 1
                                            : pattern == Pattern::sorted   ? i % period
                                            : pattern == Pattern::reversed ? period - i % period
                                                                           : 7);
    return {value, static_cast<int64_t>(i)};
  }
};

struct Mixture {
  double share;
  Range chosen;
  Range others;

  __device__ Wide operator()(size_t i) const {
    const uint64_t bits = random_bits(i + 1);
    const Range range = (bits >> 32) * 0x1p-32 < share ? chosen : others;
    const int64_t value = range.low + static_cast<uint32_t>(bits) % (range.high - range.low);
    return {value, static_cast<int64_t>(i)};
  }
};

struct Runs {
  size_t mean_length;

  __device__ Wide operator()(size_t i) const {
    const size_t group = i / mean_length;
    const bool has_started = i % mean_length >= random_bits(group + 1) % mean_length;
    const auto run = static_cast<int64_t>(group + has_started);
    return {run, -run};
  }
};

struct Steps {
  int64_t first;
  int64_t step;
  int64_t last;

  __device__ Wide operator()(size_t i) const {
    const int64_t value = first + static_cast<int64_t>(i) * step;
    return {value < last ? value : last, 0};
  }
};

template <class T, class Generator>
__global__ void fill_kernel(T* data, size_t count, Generator generator) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    if constexpr (std::is_same_v<T, Wide>) {
      data[i] = generator(i);
    } else {
      data[i] = static_cast<T>(generator(i).first);
    }
  }
}

template <class Generator>
void generate(Element element, void* data, size_t count, Generator generator) {
  with_type(element, [&]<class T>(T) {
    fill_kernel<<<4096, 256>>>(static_cast<T*>(data), count, generator);
  });
}

__device__ unsigned long long first_difference;

__global__ void compare_kernel(const char* a, const char* b, size_t bytes) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < bytes; i += gridDim.x * blockDim.x) {
    if (a[i] == b[i]) continue;
    atomicMin(&first_difference, i);
    return;
  }
}

__global__ void empty_kernel() {}

}  // namespace

void fill_pattern(Element element, void* data, size_t count, Pattern pattern, size_t period,
                  uint64_t seed) {
  generate(element, data, count, Patterned{pattern, period, seed});
}

void fill_mixture(Element element, void* data, size_t count, double share, Range chosen,
                  Range others) {
  generate(element, data, count, Mixture{share, chosen, others});
}

void fill_runs(Element element, void* data, size_t count, size_t mean_length) {
  generate(element, data, count, Runs{mean_length});
}

void fill_steps(int32_t* data, size_t count, int64_t first, int64_t step, int64_t last) {
  fill_kernel<<<4096, 256>>>(data, count, Steps{first, step, last});
}

size_t mismatch(const void* a, const void* b, size_t bytes) {
  size_t first = bytes;
  cudaMemcpyToSymbol(first_difference, &first, sizeof first);
  compare_kernel<<<4096, 256>>>(static_cast<const char*>(a), static_cast<const char*>(b), bytes);
  return cudaMemcpyFromSymbol(&first, first_difference, sizeof first) == cudaSuccess ? first : 0;
}

void launch_empty_kernel(cudaStream_t stream) { empty_kernel<<<1, 1, 0, stream>>>(); }

}  // namespace bench
