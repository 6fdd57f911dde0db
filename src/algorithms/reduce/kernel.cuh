// Reduce in one launch.
#pragma once

#include "device/grid_fold.cuh"

namespace cccl_rt {

using Operand = type_of::init;

extern "C" __global__ void __launch_bounds__(Tuning::kThreads)
    cccl_rt_reduce(Run run, GridFoldArgs args, type_of::op op, type_of::d_in in, type_of::d_out out,
                   Operand init) {
  watch(run, false);
  const auto finish = [&](const Accumulator<Operand>& sum) {
    Accumulator<Operand> result;
    if constexpr (Tuning::kHasInit) result.add(init, op);
    if (sum.started) result.add(sum.value, op);
    if (result.started) store(out, 0, result.value);
  };
  GridFold<Operand, Tuning::kThreads, Tuning::kItems, Tuning::kRows>::fold(
      run, args, blockIdx.x, {0, run.n}, in, op, finish);
}

}  // namespace cccl_rt
