// The unary and binary transforms.
#pragma once

#include "device/map.cuh"

namespace cccl_rt {

template <class Out, class... In>
CCCL_RT_INLINE void transform(const Run& run, type_of::op& op, const Out& out, const In&... in) {
  watch(run, false);
  const auto function = [&](u64 index, const typename In::Value&... operands) {
    return apply(run, index, op, operands...);
  };
  Map<Tuning>::run(run.n, function, out, in...);
}

#ifdef CCCL_RT_BINARY
extern "C" __global__ void __launch_bounds__(Tuning::kThreads)
    cccl_rt_map(Run run, type_of::op op, type_of::d_in1 in1, type_of::d_in2 in2,
                type_of::d_out out) {
  transform(run, op, out, in1, in2);
}
#else
extern "C" __global__ void __launch_bounds__(Tuning::kThreads)
    cccl_rt_map(Run run, type_of::op op, type_of::d_in in, type_of::d_out out) {
  transform(run, op, out, in);
}
#endif

}  // namespace cccl_rt
