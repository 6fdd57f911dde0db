// The radix sort that long inputs take under a built-in ordering.
#pragma once

#include "device/onesweep.cuh"

namespace cccl_rt {

using Radix = Onesweep<type_of::d_in_keys::Value, type_of::d_in_items::Value, type_of::op,
                       Tuning::kRadixThreads, Tuning::kRadixItems>;

extern "C" __global__ void __launch_bounds__(Tuning::kRadixThreads)
    cccl_rt_count_digits(Run run, RadixCountArgs args) {
  Radix::count_digits(run.n, args);
}

extern "C" __global__ void __launch_bounds__(Tuning::kRadixThreads, Tuning::kRadixMinBlocks)
    cccl_rt_radix_pass(Run, RadixArgs args) {
  Radix::pass(args);
}

}  // namespace cccl_rt
