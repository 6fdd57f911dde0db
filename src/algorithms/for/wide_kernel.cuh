// For, over an iterator whose elements are wide. The operator gets a copy in shared memory.
#pragma once

#include "device/wide/map.cuh"

namespace cccl_rt {

extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_wide_map(Run run, type_of::op op, type_of::d_data data) {
  watch(run, false);
  const Stretch own = WideMap<Tuning>::own_of(run.n);
  auto& copies = WideMap<Tuning>::read<0>(data, own);
  WideMap<Tuning>::for_each_item(
      own, [&](u32 i) { call_at(element_of(0, own.first + i), op, &copies[i]); });
}

}  // namespace cccl_rt
