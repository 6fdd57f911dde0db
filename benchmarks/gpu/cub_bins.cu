#include <cub/device/device_find.cuh>
#include <cub/device/device_histogram.cuh>

#include "elements.cuh"
#include "rivals.hpp"

namespace bench {

cudaError_t cub_histogram(Element, const Job& job) {
  return cub::DeviceHistogram::HistogramEven(job.storage, *job.storage_bytes, in<int32_t>(job),
                                             out<int32_t>(job), static_cast<int>(job.length + 1), 0,
                                             kUpperLevel, static_cast<int>(job.n), job.stream);
}

cudaError_t cub_lower_bound(Element, const Job& job) {
  return cub::DeviceFind::LowerBound(job.storage, *job.storage_bytes, in<int32_t>(job, 1),
                                     job.length, in<int32_t>(job), job.n, out<int64_t>(job),
                                     cuda::std::less<>{}, job.stream);
}

}  // namespace bench
