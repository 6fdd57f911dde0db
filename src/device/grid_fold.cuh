// Folds a long range in one launch. Each warp folds its own stretch, each block posts a partial
// result, and one further block folds those. The order of operations follows from the counts and
// the types alone, so results are the same bits on every run and every GPU.
#pragma once

#include "device/handoff.cuh"
#include "device/warp_fold.cuh"

namespace cccl_rt {

template <class Operand, u32 threads, u32 items, u32 rows>
struct GridFold {
  static constexpr u32 kWarps = threads / 32;

  // This is `block` of those that fold `range`, which must start in order. One thread of them all
  // calls finish(sum).
  template <class Input, class Op, class Finish>
  static CCCL_RT_INLINE void fold(const Run& run, const GridFoldArgs& args, u32 block,
                                  const RangeMark& range, const Input& in, Op& op, Finish finish) {
    __shared__ Operand warp_sums[kWarps];
    const auto mark = [&](u64 first_warp, u32 warps) {
      const u64 begin = range.begin + first_warp * args.warp_span;
      const RangeMark part{begin, smaller(begin + warps * args.warp_span, range.end),
                           range.segment};
      mark_warp_range(part);
      return part;
    };

    const bool combines = block == args.blocks;
    Accumulator<Operand> sum;
    if (combines) {
      mark_warp_range(range);
      sum = fold_partials(run, args, op);
    } else {
      const RangeMark stretch = mark(u64{block} * kWarps + warp_id(), 1);
      sum = fold_stretch(in, stretch.begin, stretch.end, range, op);
    }

    if (blockDim.x > 32) {
      const bool has_result = lane_id() == 0 && sum.started;
      if (has_result) warp_sums[warp_id()] = sum.value;
      const u32 warps = __syncthreads_count(has_result);
      stop_if_block_failed();
      if (warp_id() != 0) return;
      if (!combines) mark(u64{block} * kWarps, kWarps);
      sum.value = warp_reduce_few(warp_sums[lane_id() % kWarps], warps, op);
    }
    if (lane_id() != 0) return;
    if (!combines && args.blocks > 1) {
      post(run, args.partials + u64{block} * kCellsFor<Operand>, sum.value, posted_partial);
    } else {
      finish(sum);
    }
  }

 private:
  // These two fold into lane 0.
  template <class Input, class Op>
  static CCCL_RT_INLINE Accumulator<Operand> fold_stretch(const Input& in, u64 begin, u64 end,
                                                          const RangeMark& range, Op& op) {
    const auto has_margin = [&](u64 from, u64 to, u32 margin) {
      return from >= range.begin + margin && to + margin <= range.end;
    };
    Accumulator<Operand> sum =
        WarpFold<Operand, items, rows>::whole_steps(in, begin, end, op, has_margin);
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

  template <class Op>
  static CCCL_RT_INLINE Accumulator<Operand> fold_partials(const Run& run, const GridFoldArgs& args,
                                                           Op& op) {
    const u32 per_thread = ceil_div(args.blocks, threads);
    const u32 busy_threads = ceil_div(args.blocks, per_thread);
    const u32 count = count_within(threadIdx.x * per_thread, args.blocks, per_thread);
    Accumulator<Operand> sum;
#pragma unroll 1
    for (u32 i = 0; i < count; ++i) {
      Operand partial;
      await(run, args.partials + u64{threadIdx.x * per_thread + i} * kCellsFor<Operand>, partial);
      sum.add(partial, op);
    }
    sum.value = warp_reduce(sum.value, count_within(warp_id() * 32, busy_threads, 32), op);
    return sum;
  }
};

}  // namespace cccl_rt
