// Segmented reduce of wide elements, with offsets.
#pragma once

#include "device/wide/operand.cuh"
#include "device/wide/ragged.cuh"

namespace cccl_rt {

extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_wide_segments(Run run, RaggedArgs args, type_of::op op, In in, Out out, Starts starts,
                          Ends ends, const __grid_constant__ Init init) {
  const OffsetList list{{run, args.segments, starts, ends, args.has_init != 0}};
  Ragged<Lanes, OffsetList>{run, args, list}.fold_segments(op, in, out, seed(init, args.has_init));
}

extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_fold_wide_pieces(Run run, RaggedArgs args, type_of::op op, In in, Out out,
                             Starts starts, Ends ends, const __grid_constant__ Init init) {
  const OffsetList list{{run, args.segments, starts, ends}};
  Ragged<Lanes, OffsetList>{run, args, list}.fold_pieces(op, in, out, seed(init, args.has_init));
}

}  // namespace cccl_rt
