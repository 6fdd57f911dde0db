#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_scan.cuh>

#include "elements.cuh"
#include "rivals.hpp"

namespace bench {
namespace {

// The cheapest key that offsets can give: a byte that is set where a segment starts. CUB compares
// each key only with the one before it.
struct Head {
  uint8_t is_set;
  __host__ __device__ bool operator==(Head next) const { return !next.is_set; }
};

// The same for a plain byte, for which CUB has a tuning.
struct Continues {
  __host__ __device__ bool operator()(uint8_t, uint8_t next) const { return !next; }
};

struct SegmentOf {
  uint32_t length;
  __host__ __device__ uint32_t operator()(uint32_t i) const { return i / length; }
};

__global__ void mark_heads(uint8_t* heads, const int32_t* offsets, uint32_t segments) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < segments) heads[offsets[i]] = 1;
}

// Calls run(heads, storage, storage_bytes), with the heads at the start of the job's storage.
template <class Run>
cudaError_t with_heads(const Job& job, Run run) {
  const size_t head_bytes = (size_t{job.n} + 255) / 256 * 256;
  auto* const heads = static_cast<uint8_t*>(job.storage);
  if (!heads) {
    const cudaError_t result = run(heads, nullptr, *job.storage_bytes);
    *job.storage_bytes += head_bytes;
    return result;
  }
  cudaMemsetAsync(heads, 0, head_bytes, job.stream);
  mark_heads<<<job.segments / 256 + 1, 256, 0, job.stream>>>(heads, job.offsets, job.segments);
  size_t rest = *job.storage_bytes - head_bytes;
  return run(heads, heads + head_bytes, rest);
}

}  // namespace

cudaError_t cub_segmented_reduce(Element, const Job& job) {
  return cub::DeviceSegmentedReduce::Sum(job.storage, *job.storage_bytes, in<int32_t>(job),
                                         out<int32_t>(job), job.segments, job.offsets,
                                         job.offsets + 1, job.stream);
}

cudaError_t cub_equal_segmented_reduce(Element, const Job& job) {
  return cub::DeviceSegmentedReduce::Sum(job.storage, *job.storage_bytes, in<int32_t>(job),
                                         out<int32_t>(job), job.segments,
                                         static_cast<int>(job.length), job.stream);
}

cudaError_t cub_segmented_scan(Element, const Job& job) {
  return cub::DeviceSegmentedScan::ExclusiveSegmentedSum(
      job.storage, *job.storage_bytes, in<int32_t>(job), out<int32_t>(job), job.offsets,
      job.offsets + 1, int64_t{job.segments}, job.stream);
}

cudaError_t cub_segmented_reduce_by_key(Element, const Job& job) {
  return with_heads(job, [&](const uint8_t* heads, void* storage, size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(
        storage, bytes, reinterpret_cast<const Head*>(heads), thrust::make_discard_iterator(),
        in<int32_t>(job), out<int32_t>(job), job.counts, cuda::std::plus<>{}, job.n, job.stream);
  });
}

cudaError_t cub_segmented_scan_by_key(Element, const Job& job) {
  return with_heads(job, [&](const uint8_t* heads, void* storage, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSumByKey(storage, bytes, heads, in<int32_t>(job),
                                              out<int32_t>(job), job.n, Continues{}, job.stream);
  });
}

cudaError_t cub_equal_segmented_scan_by_key(Element, const Job& job) {
  const auto keys =
      thrust::make_transform_iterator(thrust::make_counting_iterator(0U), SegmentOf{job.length});
  return cub::DeviceScan::ExclusiveSumByKey(job.storage, *job.storage_bytes, keys, in<int32_t>(job),
                                            out<int32_t>(job), job.n, cuda::std::equal_to<>{},
                                            job.stream);
}

}  // namespace bench
