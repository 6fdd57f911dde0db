#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "elements.cuh"
#include "rivals.hpp"

namespace bench {

cudaError_t cub_segmented_sort(Element, const Job& job) {
  return cub::DeviceSegmentedSort::StableSortKeys(job.storage, *job.storage_bytes, in<int32_t>(job),
                                                  out<int32_t>(job), job.n, job.segments,
                                                  job.offsets, job.offsets + 1, job.stream);
}

cudaError_t cub_segmented_radix_sort(Element, const Job& job) {
  return cub::DeviceSegmentedRadixSort::SortKeys(job.storage, *job.storage_bytes, in<int32_t>(job),
                                                 out<int32_t>(job), job.n, job.segments,
                                                 job.offsets, job.offsets + 1, 0, 32, job.stream);
}

}  // namespace bench
