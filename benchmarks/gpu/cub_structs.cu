// CUB's reduce and scan of structs of STRUCT_BYTES, for jobs.py, which has the same operators.
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/iterator>

namespace {

constexpr int N = STRUCT_BYTES / sizeof(double);

struct Sums {
  double v[N];
};

struct Add {
  __device__ Sums operator()(const Sums& a, const Sums& b) const {
    Sums r;
    for (int i = 0; i < N; ++i) r.v[i] = a.v[i] + b.v[i];
    return r;
  }
};

struct Spread {
  __host__ __device__ Sums operator()(cuda::std::tuple<double, uint8_t> row) const {
    const auto [amount, group] = row;
    Sums r;
    for (int i = 0; i < N; ++i) r.v[i] = i == group ? amount : 0;
    return r;
  }
};

}  // namespace

// A parameter of type Sums would hide these functions.
extern "C" {

cudaError_t reduce(void* storage, size_t* bytes, uint32_t n, void* out, const void* x) {
  return cub::DeviceReduce::Reduce(storage, *bytes, static_cast<const Sums*>(x),
                                   static_cast<Sums*>(out), n, Add{}, Sums{});
}

cudaError_t reduce_rows(void* storage, size_t* bytes, uint32_t n, void* out, const double* amounts,
                        const uint8_t* groups) {
  return cub::DeviceReduce::TransformReduce(storage, *bytes,
                                            cuda::make_zip_iterator(amounts, groups),
                                            static_cast<Sums*>(out), n, Add{}, Spread{}, Sums{});
}

cudaError_t scan(void* storage, size_t* bytes, uint32_t n, void* out, const void* x) {
  return cub::DeviceScan::InclusiveScan(storage, *bytes, static_cast<const Sums*>(x),
                                        static_cast<Sums*>(out), Add{}, n);
}

cudaError_t scan_rows(void* storage, size_t* bytes, uint32_t n, void* out, const double* amounts,
                      const uint8_t* groups) {
  const cuda::transform_iterator rows(cuda::make_zip_iterator(amounts, groups), Spread{});
  return cub::DeviceScan::InclusiveScan(storage, *bytes, rows, static_cast<Sums*>(out), Add{}, n);
}
}
