// Reduce in one launch. Each warp folds its own stretch of the input, each block posts a partial
// result, and one further block folds those. The order of operations follows from n and the types
// alone, so results are the same bits on every run and every GPU.
#pragma once

#include "algorithms/reduce/args.cuh"
#include "device/handoff.cuh"
#include "device/warp_fold.cuh"

namespace cccl_rt {

using In = type_of::d_in;
using Op = type_of::op;
using Operand = type_of::init;
inline constexpr u32 kThreads = Tuning::kThreads;
inline constexpr u32 kWarps = kThreads / 32;

// Folds the input from `begin` to `end`, into lane 0.
CCCL_RT_INLINE Accumulator<Operand> reduce_stretch(const In& in, u64 begin, u64 end, Op& op) {
  Accumulator<Operand> sum =
      WarpFold<Operand, Tuning::kItems, Tuning::kRows>::whole_steps(in, begin, end, op);
  if (begin < end) {
    const auto rest = static_cast<u32>(end - begin);
    const u32 per_thread = ceil_div(rest, 32U);
    const u32 count = count_within(lane_id() * per_thread, rest, per_thread);
    Accumulator<Operand> tail;
#pragma unroll(sizeof(Operand) <= 16 ? 4 : 1)
    for (u32 i = 0; i < count; ++i)
      tail.add(load<Operand>(in, begin + lane_id() * per_thread + i), op);
    tail.value = warp_reduce(tail.value, ceil_div(rest, per_thread), op);
    if (lane_id() == 0) sum.add(tail.value, op);
  }
  return sum;
}

extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_reduce(Run run, ReduceArgs args, Op op, In in, type_of::d_out out, Operand init) {
  __shared__ Operand warp_sums[kWarps];
  watch(run, false);

  const bool combines = blockIdx.x == args.blocks;
  Accumulator<Operand> sum;
  if (combines) {
    mark_warp_range({0, run.n});
    const u32 per_thread = ceil_div(args.blocks, kThreads);
    const u32 threads = ceil_div(args.blocks, per_thread);
    const u32 count = count_within(threadIdx.x * per_thread, args.blocks, per_thread);
#pragma unroll 1
    for (u32 i = 0; i < count; ++i) {
      Operand partial;
      await(run, args.partials + u64{threadIdx.x * per_thread + i} * kCellsFor<Operand>, partial);
      sum.add(partial, op);
    }
    sum.value = warp_reduce(sum.value, count_within(warp_id() * 32, threads, 32), op);
  } else {
    const u64 begin = (u64{blockIdx.x} * kWarps + warp_id()) * args.warp_span;
    const u64 end = smaller(begin + args.warp_span, run.n);
    mark_warp_range({begin, end});
    sum = reduce_stretch(in, begin, end, op);
  }

  if (blockDim.x > 32) {
    const bool has_result = lane_id() == 0 && sum.started;
    if (has_result) warp_sums[warp_id()] = sum.value;
    const u32 warps = __syncthreads_count(has_result);
    stop_if_block_failed();
    if (warp_id() != 0) return;
    const u64 span = kWarps * args.warp_span;
    if (!combines) mark_warp_range({blockIdx.x * span, smaller((blockIdx.x + 1) * span, run.n)});
    sum.value = warp_reduce_few(warp_sums[lane_id() % kWarps], warps, op);
  }
  if (lane_id() != 0) return;
  if (!combines && args.blocks > 1) {
    post(run, args.partials + u64{blockIdx.x} * kCellsFor<Operand>, sum.value, posted_partial);
  } else {
    Accumulator<Operand> result;
    if constexpr (Tuning::kHasInit) result.add(init, op);
    if (sum.started) result.add(sum.value, op);
    if (result.started) store(out, 0, result.value);
  }
}

}  // namespace cccl_rt
