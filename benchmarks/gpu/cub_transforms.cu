#include <cub/device/device_for.cuh>
#include <cub/device/device_transform.cuh>

#include "elements.cuh"
#include "rivals.hpp"

namespace bench {
namespace {

struct Increment {
  template <class T>
  __device__ void operator()(T& x) const {
    ++x;
  }
};

}  // namespace

cudaError_t cub_for(Element element, const Job& job) {
  return with_integer_type(element, [&]<class T>(T) {
    return cub::DeviceFor::ForEachN(job.storage, *job.storage_bytes, out<T>(job), job.n,
                                    Increment{}, job.stream);
  });
}

cudaError_t cub_unary_transform(Element element, const Job& job) {
  return with_integer_type(element, [&]<class T>(T) {
    return cub::DeviceTransform::Transform(job.storage, *job.storage_bytes, in<T>(job), out<T>(job),
                                           job.n, cuda::std::negate<T>{}, job.stream);
  });
}

cudaError_t cub_binary_transform(Element element, const Job& job) {
  return with_integer_type(element, [&]<class T>(T) {
    return cub::DeviceTransform::Transform(job.storage, *job.storage_bytes,
                                           cuda::std::tuple{in<T>(job), in<T>(job, 1)}, out<T>(job),
                                           job.n, cuda::std::plus<T>{}, job.stream);
  });
}

}  // namespace bench
