// Under a built-in ordering, the longest segments each take a radix sort of their own, all in the
// same launches.
#pragma once

#include "algorithms/segmented_sort/parts.cuh"
#include "device/onesweep.cuh"

namespace cccl_rt {

inline constexpr u32 kRadixThreads = Tuning::kRadixThreads;
using Radix = Onesweep<Operand, Item, Op, kRadixThreads, Tuning::kRadixItems>;

// No segment has fewer tiles than the divisor, so no two get the same counts.
CCCL_RT_INLINE u32* digit_counts_of(const SegmentedSortArgs& args, u64 first_slot) {
  return args.digit_counts +
         first_slot / ceil_div(Tuning::kRadixFrom, kRadixTile) * Radix::kPasses * kRadixDigits;
}

// Copies the input to a buffer, if the passes cannot read it where it is.
extern "C" __global__ void __launch_bounds__(kRadixThreads)
    cccl_rt_gather_jobs(Run run, SegmentedSortArgs args, SortBuffer to, KeysIn keys,
                        ItemsIn items) {
  follow_previous_kernel();
  watch(run, true);
  if (blockIdx.x >= jobs_in(args.radix)) return;
  const Job job =
      job_at(args, args.radix, slot_in_memory_order(args, blockIdx.x, kRadixTile), kRadixTile);
  const Segment segment = segment_of(job);
  const Layout layout(args, segment.start);
  const u64 begin = u64{job.tile} * kRadixTile;
  const u32 count = count_within(begin, segment.length, kRadixTile);
  const auto gather = [&](auto* buffer, const auto& in) {
    constexpr u32 kLoads = 8;
#pragma unroll 1
    for (u32 at = threadIdx.x; at < count; at += kLoads * kRadixThreads) {
      decltype(in.read(0)) loaded[kLoads];
#pragma unroll
      for (u32 i = 0; i < kLoads; ++i) {
        const u32 next = at + i * kRadixThreads;
        if (next < count) loaded[i] = in.read(layout.of(begin + next));
      }
#pragma unroll
      for (u32 i = 0; i < kLoads; ++i) {
        const u32 next = at + i * kRadixThreads;
        if (next < count) buffer[segment.start + begin + next] = loaded[i];
      }
    }
  };
  gather(keys_of(to), keys);
  if constexpr (kHasItems) gather(payload_of(to), items);
}

// Each block counts adjacent tiles, so that it seldom changes segment, and clears their look-back.
extern "C" __global__ void __launch_bounds__(kRadixThreads)
    cccl_rt_count_jobs(Run run, SegmentedSortArgs args, SortBuffer from) {
  __shared__ Radix::Histogram histogram;
  follow_previous_kernel();
  watch_others(run, true);
  const u64 jobs = jobs_in(args.radix);
  const u64 end = jobs * (blockIdx.x + 1) / gridDim.x;
  u64 slot = jobs * blockIdx.x / gridDim.x;
#pragma unroll 1
  for (u64 i = slot * (kRadixDigits / 4) + threadIdx.x; i < end * (kRadixDigits / 4);
       i += kRadixThreads) {
    reinterpret_cast<uint4*>(args.lookback)[i] = {};
  }
#pragma unroll 1
  while (slot < end) {
    const Job job = job_at(args, args.radix, slot, kRadixTile);
    const Segment segment = segment_of(job);
    if (segment.length == 0) return;
    const u64 begin = u64{job.tile} * kRadixTile;
    const u64 count = smaller(segment.length - begin, (end - slot) * kRadixTile);
    histogram.clear();
    histogram.count(keys_of(from) + segment.start + begin, count, 0, 1, 0, ~0ULL);
    histogram.add_to(digit_counts_of(args, slot - job.tile));
    __syncthreads();
    slot += ceil_div<u64>(count, kRadixTile);
  }
}

extern "C" __global__ void __launch_bounds__(kRadixThreads, Tuning::kRadixMinBlocks)
    cccl_rt_radix_jobs(Run run, SegmentedSortArgs args, SegmentedRadixArgs step) {
  // In shared memory, since the pass has no registers to spare.
  __shared__ RadixArgs own;
  __shared__ u32 warp_sums[kRadixDigits / 32];
  follow_previous_kernel();
  watch_others(run, true);
  if (blockIdx.x >= jobs_in(args.radix)) return;
  const Job job = job_at(args, args.radix, blockIdx.x, kRadixTile);
  const Segment segment = segment_of(job);
  if (segment.length == 0) return;
  const u32 first_slot = blockIdx.x - job.tile;
  const u32 byte = step.pass % Radix::kPasses;
  const auto moved = [&](SortBuffer buffer) {
    return SortBuffer{keys_of(buffer) + segment.start, payload_of(buffer) + segment.start};
  };
  if (threadIdx.x == 0) {
    own.from = moved(step.from);
    own.to = moved(step.to);
    own.lookback = args.lookback + u64{first_slot} * kRadixDigits;
    own.count = segment.length;
    own.shift = 8 * byte;
    own.tag = radix_tag(step.pass);
    own.mask = kRadixDigits - 1;
  }
  // The first tile hands each digit's start to the others, within its count.
  u32 seed = 0;
  if (job.tile == 0) {
    const u32* const counts = digit_counts_of(args, first_slot) + byte * kRadixDigits;
    seed = sum_of_lower_digits(threadIdx.x < kRadixDigits ? counts[threadIdx.x] : 0, warp_sums);
  }
  __syncthreads();
  // Where segments overlap, the keys need not be the ones that were counted.
  Radix::pass(own, job.tile, seed, [&](auto earlier, u32 count) -> u64 {
    return smaller(earlier(), own.count - count);
  });
}

}  // namespace cccl_rt
