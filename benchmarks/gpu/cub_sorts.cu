#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <type_traits>

#include "elements.cuh"
#include "rivals.hpp"

namespace bench {
namespace {

cudaError_t radix_sort_with_overwrite(Element element, const Job& job) {
  const auto buffers = [&](size_t i) {
    return cub::DoubleBuffer(const_cast<int32_t*>(in<int32_t>(job, i)), out<int32_t>(job, i));
  };
  cub::DoubleBuffer<int32_t> keys = buffers(0);
  cub::DoubleBuffer<int32_t> values = buffers(1);
  const cudaError_t result =
      element == Element::pairs
          ? cub::DeviceRadixSort::SortPairs(job.storage, *job.storage_bytes, keys, values, job.n, 0,
                                            32, job.stream)
          : cub::DeviceRadixSort::SortKeys(job.storage, *job.storage_bytes, keys, job.n, 0, 32,
                                           job.stream);
  *job.selector = keys.selector;
  return result;
}

}  // namespace

cudaError_t cub_merge_sort(Element element, const Job& job) {
  if (element == Element::pairs) {
    return cub::DeviceMergeSort::SortPairsCopy(
        job.storage, *job.storage_bytes, in<int32_t>(job), in<int32_t>(job, 1), out<int32_t>(job),
        out<int32_t>(job, 1), job.n, cuda::std::less<>{}, job.stream);
  }
  return with_type(element, [&]<class T>(T) {
    return cub::DeviceMergeSort::StableSortKeysCopy(job.storage, *job.storage_bytes, in<T>(job),
                                                    out<T>(job), job.n, cuda::std::less<>{},
                                                    job.stream);
  });
}

cudaError_t cub_radix_sort(Element element, const Job& job) {
  if (job.selector) return radix_sort_with_overwrite(element, job);
  if (element == Element::pairs) {
    return cub::DeviceRadixSort::SortPairs(job.storage, *job.storage_bytes, in<int32_t>(job),
                                           out<int32_t>(job), in<int32_t>(job, 1),
                                           out<int32_t>(job, 1), job.n, 0, 32, job.stream);
  }
  return with_type(element, [&]<class T>(T) {
    if constexpr (std::is_same_v<T, Wide>) {
      return cudaErrorNotSupported;
    } else {
      return cub::DeviceRadixSort::SortKeys(job.storage, *job.storage_bytes, in<T>(job),
                                            out<T>(job), job.n, 0, 8 * sizeof(T), job.stream);
    }
  });
}

}  // namespace bench
