#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include "elements.cuh"
#include "rivals.hpp"

namespace bench {

int cub_version() { return CUB_VERSION; }

cudaError_t cub_reduce(Element element, const Job& job) {
  return with_type(element, [&]<class T>(T zero) {
    return cub::DeviceReduce::Reduce(job.storage, *job.storage_bytes, in<T>(job), out<T>(job),
                                     job.n, cuda::std::plus<>{}, zero, job.stream);
  });
}

cudaError_t cub_scan(Element element, const Job& job) {
  return with_type(element, [&]<class T>(T zero) {
    return cub::DeviceScan::ExclusiveScan(job.storage, *job.storage_bytes, in<T>(job), out<T>(job),
                                          cuda::std::plus<>{}, zero, job.n, job.stream);
  });
}

}  // namespace bench
