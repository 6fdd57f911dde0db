#include "device.hpp"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <type_traits>

namespace bench {

__host__ __device__ Wide operator+(Wide a, Wide b) {
  return {a.first + b.first, a.second + b.second};
}
__host__ __device__ bool operator<(Wide a, Wide b) { return a.first < b.first; }

namespace {

template <class Visit>
auto with_type(Element element, Visit visit) {
  switch (element) {
    case Element::int8: return visit(int8_t{});
    case Element::int64: return visit(int64_t{});
    case Element::float32: return visit(float{});
    case Element::float64: return visit(double{});
    case Element::wide: return visit(Wide{});
    default: return visit(int32_t{});
  }
}

template <class T>
__global__ void fill_kernel(Pattern pattern, T* data, size_t count, size_t period, uint64_t seed) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    uint64_t bits = (i + seed) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
    bits ^= bits >> 32;
    const auto value = static_cast<int64_t>(pattern == Pattern::random     ? bits
                                            : pattern == Pattern::small    ? bits % 3 - 1
                                            : pattern == Pattern::sorted   ? i % period
                                            : pattern == Pattern::reversed ? period - i % period
                                                                           : 7);
    if constexpr (std::is_same_v<T, Wide>) {
      data[i] = {value, static_cast<int64_t>(i)};
    } else {
      data[i] = static_cast<T>(value);
    }
  }
}

__device__ bool found_difference;

__global__ void compare_kernel(const char* a, const char* b, size_t bytes) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < bytes; i += gridDim.x * blockDim.x) {
    if (a[i] != b[i]) found_difference = true;
  }
}

__global__ void empty_kernel() {}

}  // namespace

cudaError_t cub_reduce(Element element, const Job& job) {
  return with_type(element, [&]<class T>(T zero) {
    return cub::DeviceReduce::Reduce(job.storage, *job.storage_bytes, static_cast<const T*>(job.in),
                                     static_cast<T*>(job.out), job.n, cuda::std::plus<>{}, zero,
                                     job.stream);
  });
}

cudaError_t cub_scan(Element element, const Job& job) {
  return with_type(element, [&]<class T>(T zero) {
    return cub::DeviceScan::ExclusiveScan(job.storage, *job.storage_bytes,
                                          static_cast<const T*>(job.in), static_cast<T*>(job.out),
                                          cuda::std::plus<>{}, zero, job.n, job.stream);
  });
}

cudaError_t cub_merge_sort(Element element, const Job& job) {
  if (element == Element::pairs) {
    return cub::DeviceMergeSort::SortPairsCopy(
        job.storage, *job.storage_bytes, static_cast<const int32_t*>(job.in),
        static_cast<const int32_t*>(job.in_items), static_cast<int32_t*>(job.out),
        static_cast<int32_t*>(job.out_items), job.n, cuda::std::less<>{}, job.stream);
  }
  return with_type(element, [&]<class T>(T) {
    return cub::DeviceMergeSort::StableSortKeysCopy(
        job.storage, *job.storage_bytes, static_cast<const T*>(job.in), static_cast<T*>(job.out),
        job.n, cuda::std::less<>{}, job.stream);
  });
}

cudaError_t cub_radix_sort(Element element, const Job& job) {
  if (element == Element::pairs) {
    return cub::DeviceRadixSort::SortPairs(
        job.storage, *job.storage_bytes, static_cast<const int32_t*>(job.in),
        static_cast<int32_t*>(job.out), static_cast<const int32_t*>(job.in_items),
        static_cast<int32_t*>(job.out_items), job.n, 0, 32, job.stream);
  }
  return with_type(element, [&]<class T>(T) {
    if constexpr (std::is_same_v<T, Wide>) {
      return cudaErrorNotSupported;
    } else {
      return cub::DeviceRadixSort::SortKeys(job.storage, *job.storage_bytes,
                                            static_cast<const T*>(job.in), static_cast<T*>(job.out),
                                            job.n, 0, 8 * sizeof(T), job.stream);
    }
  });
}

void fill(Element element, Pattern pattern, void* data, size_t count, size_t period,
          uint64_t seed) {
  with_type(element, [&]<class T>(T) {
    fill_kernel<<<4096, 256>>>(pattern, static_cast<T*>(data), count, period, seed);
  });
}

bool are_equal(const void* a, const void* b, size_t bytes) {
  bool differ = false;
  cudaMemcpyToSymbol(found_difference, &differ, sizeof differ);
  compare_kernel<<<4096, 256>>>(static_cast<const char*>(a), static_cast<const char*>(b), bytes);
  return cudaMemcpyFromSymbol(&differ, found_difference, sizeof differ) == cudaSuccess && !differ;
}

void launch_empty_kernel(cudaStream_t stream) { empty_kernel<<<1, 1, 0, stream>>>(); }

}  // namespace bench
