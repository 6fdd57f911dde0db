#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "elements.cuh"
#include "rivals.hpp"

namespace bench {

cudaError_t cub_unique_by_key(Element element, const Job& job) {
  return with_integer_type(element, [&]<class T>(T) {
    return cub::DeviceSelect::UniqueByKey(job.storage, *job.storage_bytes, in<T>(job),
                                          in<T>(job, 1), out<T>(job), out<T>(job, 1), job.counts,
                                          job.n, cuda::std::equal_to<>{}, job.stream);
  });
}

// plus<T> keeps the accumulator as narrow as ours.
cudaError_t cub_reduce_by_key(Element element, const Job& job) {
  return with_integer_type(element, [&]<class T>(T) {
    return cub::DeviceReduce::ReduceByKey(job.storage, *job.storage_bytes, in<T>(job), out<T>(job),
                                          in<T>(job, 1), out<T>(job, 1), job.counts,
                                          cuda::std::plus<T>{}, job.n, job.stream);
  });
}

}  // namespace bench
