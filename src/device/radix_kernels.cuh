// The radix sort that long inputs take under a built-in ordering.
#pragma once

#include "device/onesweep.cuh"
#include "device/sort_parts.cuh"

namespace cccl_rt {

using Radix =
    Onesweep<KeysIn::Value, ItemsIn::Value, Op, Tuning::kRadixThreads, Tuning::kRadixItems>;

#if CCCL_RT_READS_ITERATOR
extern "C" __global__ void __launch_bounds__(Tuning::kRadixThreads)
    cccl_rt_gather(Run run, SortBuffer to, KeysIn keys, ItemsIn items) {
  constexpr u32 kItems = Tuning::kRadixItems;
  follow_previous_kernel();
  watch(run, false);
  const u64 first = u64{blockIdx.x} * Radix::kTile;
  const u32 count = count_within(first, run.n, Radix::kTile);
  load_together<Tuning::kRadixThreads, kItems>(keys_of(to) + first, keys, first, count);
  if constexpr (kHasItems) {
    load_together<Tuning::kRadixThreads, kItems>(payload_of(to) + first, items, first, count);
  }
}
#endif

extern "C" __global__ void __launch_bounds__(Tuning::kRadixThreads)
    cccl_rt_count_digits(Run run, RadixCountArgs args) {
  follow_previous_kernel();
  Radix::count_digits(run.n, args);
}

// The portion starts at `first` in the input.
template <class Items>
CCCL_RT_INLINE void radix_pass(const RadixArgs& args, u64 first, const Items& items) {
  const auto locate = [&](auto earlier, u32 own) {
    u64 start = args.starts[threadIdx.x];
    start += earlier();
    if (blockIdx.x + 1 == gridDim.x) args.next_starts[threadIdx.x] = start + own;
    return start;
  };
  if constexpr (KeysIn::is_pointer && !Items::is_pointer && !kChecked) {
    Radix::pass(args, blockIdx.x, 0, locate, [&](u64 i) { return items.read(first + i); });
  } else {
    Radix::pass(args, blockIdx.x, 0, locate);
  }
}

extern "C" __global__ void __launch_bounds__(Tuning::kRadixThreads, Tuning::kRadixMinBlocks)
    cccl_rt_radix_pass(Run, RadixArgs args, u64 first, ItemsIn items) {
  follow_previous_kernel();
  radix_pass(args, first, items);
}

}  // namespace cccl_rt
