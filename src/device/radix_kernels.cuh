// The radix sort that long inputs take under a built-in ordering.
#pragma once

#include "device/onesweep.cuh"

namespace cccl_rt {

using Radix =
    Onesweep<KeysIn::Value, ItemsIn::Value, Op, Tuning::kRadixThreads, Tuning::kRadixItems>;

extern "C" __global__ void __launch_bounds__(Tuning::kRadixThreads)
    cccl_rt_count_digits(Run run, RadixCountArgs args) {
  follow_previous_kernel();
  Radix::count_digits(run.n, args);
}

extern "C" __global__ void __launch_bounds__(Tuning::kRadixThreads, Tuning::kRadixMinBlocks)
    cccl_rt_radix_pass(Run, RadixArgs args) {
  follow_previous_kernel();
  Radix::pass(args, blockIdx.x, 0, [&](auto earlier, u32 own) {
    u64 start = args.starts[threadIdx.x];
    start += earlier();
    if (blockIdx.x + 1 == gridDim.x) args.next_starts[threadIdx.x] = start + own;
    return start;
  });
}

}  // namespace cccl_rt
