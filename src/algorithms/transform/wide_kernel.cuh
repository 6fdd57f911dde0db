// The transforms, where the output or an iterator's elements are wide.
#pragma once

#include "device/wide/map.cuh"

namespace cccl_rt {

using Map = WideMap<Tuning>;

#ifdef CCCL_RT_BINARY
extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_wide_map(Run run, type_of::op op, type_of::d_in1 in1, type_of::d_in2 in2,
                     type_of::d_out out) {
  watch(run, false);
  const Stretch own = Map::own_of(run.n);
  Map::write(out, own, op, Map::read<0>(in1, own), Map::read<1>(in2, own));
}
#else
extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_wide_map(Run run, type_of::op op, type_of::d_in in, type_of::d_out out) {
  watch(run, false);
  const Stretch own = Map::own_of(run.n);
  Map::write(out, own, op, Map::read<0>(in, own));
}
#endif

}  // namespace cccl_rt
