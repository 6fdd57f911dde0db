#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

#include "elements.cuh"
#include "rivals.hpp"

namespace bench {
namespace {

template <int kBound>
struct Below {
  template <class T>
  __device__ bool operator()(const T& x) const {
    return x < kBound;
  }
};

}  // namespace

cudaError_t cub_select_if(Element element, const Job& job) {
  return with_integer_type(element, [&]<class T>(T) {
    return cub::DeviceSelect::If(job.storage, *job.storage_bytes, in<T>(job), out<T>(job),
                                 job.counts, job.n, Below<kFirstBound>{}, job.stream);
  });
}

cudaError_t cub_select_flagged(Element element, const Job& job) {
  return with_integer_type(element, [&]<class T>(T) {
    return cub::DeviceSelect::Flagged(job.storage, *job.storage_bytes, in<T>(job),
                                      in<int8_t>(job, 1), out<T>(job), job.counts, job.n,
                                      job.stream);
  });
}

// The length is an int, since CUB would widen an unsigned one to 64-bit offsets.
cudaError_t cub_partition(Element element, const Job& job) {
  return with_integer_type(element, [&]<class T>(T) {
    return cub::DevicePartition::If(job.storage, *job.storage_bytes, in<T>(job), out<T>(job),
                                    out<T>(job, 1), out<T>(job, 2), job.counts,
                                    static_cast<int>(job.n), Below<kFirstBound>{},
                                    Below<kSecondBound>{}, job.stream);
  });
}

}  // namespace bench
