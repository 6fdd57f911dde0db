// Reduce in one launch. Each warp folds its own stretch of the input, each block posts a partial
// result, and one further block folds those. The order of operations follows from n and the types
// alone, so results are the same bits on every run and every GPU.
// Expects kThreads, kItems (adjacent elements for a lane) and kRows (such loads in flight).
#pragma once

#include "device/handoff.cuh"
#include "device/iterators.cuh"

namespace cccl_rt {

inline constexpr u32 kWarps = kThreads / 32;
inline constexpr u32 kRowLength = 32 * kItems;
inline constexpr u32 kStep = kRows * kRowLength;

struct Rows {
  In::Value at[kRows][kItems];
};

template <class Input>
CCCL_RT_INLINE void load_rows(const Input& in, u64 first, Rows& rows) {
  using Loaded = Pack<typename Input::Value>;
  if constexpr (Input::is_pointer && Loaded::kIsVector && kItems % Loaded::kCount == 0) {
    if (reinterpret_cast<u64>(in.data) % 16 == 0) {
      const auto* source = reinterpret_cast<const uint4*>(in.data + first);
#pragma unroll
      for (u32 row = 0; row < kRows; ++row) {
#pragma unroll
        for (u32 i = 0; i < kItems; i += Loaded::kCount) {
          const uint4 vector = __ldg(source + (row * kRowLength + i) / Loaded::kCount);
          const auto pack = bit_cast<Loaded>(vector);
#pragma unroll
          for (u32 j = 0; j < Loaded::kCount; ++j) rows.at[row][i + j] = pack.at[j];
        }
      }
      return;
    }
  }
#pragma unroll
  for (u32 row = 0; row < kRows; ++row) {
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) rows.at[row][i] = in.read(first + row * kRowLength + i);
  }
}

// Folds the input from `begin` to `end`, into lane 0.
CCCL_RT_INLINE Fold<Operand> reduce_stretch(const In& in, u64 begin, u64 end, Op& op) {
  Fold<Operand> sum;
  for (; begin + kStep <= end; begin += kStep) {
    Rows rows;
    load_rows(in, begin + lane_id() * kItems, rows);
    Fold<Operand> step;
#pragma unroll
    for (u32 row = 0; row < kRows; ++row) {
      Operand value = convert<Operand>(rows.at[row][0]);
#pragma unroll
      for (u32 i = 1; i < kItems; ++i) value = op(value, convert<Operand>(rows.at[row][i]));
      // If operands commute, the lanes need to meet only once, at the end.
      if constexpr (!Op::commutes) value = warp_reduce(value, 32, op);
      if (Op::commutes || lane_id() == 0) step.add(value, op);
    }
    if (step.started) sum.add(step.value, op);
  }
  if (Op::commutes && sum.started) sum.value = warp_reduce(sum.value, 32, op);

  if (begin < end) {
    const auto rest = static_cast<u32>(end - begin);
    const u32 each = ceil_div(rest, 32U);
    const u32 mine = count_within(lane_id() * each, rest, each);
    Fold<Operand> tail;
#pragma unroll(sizeof(Operand) <= 16 ? 4 : 1)
    for (u32 i = 0; i < mine; ++i) tail.add(load<Operand>(in, begin + lane_id() * each + i), op);
    tail.value = warp_reduce(tail.value, ceil_div(rest, each), op);
    if (lane_id() == 0) sum.add(tail.value, op);
  }
  return sum;
}

extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_reduce(Run run, ReduceArgs args, Op op, In in, Out out, Operand init) {
  __shared__ Operand warp_sums[kWarps];
  watch(run, false);

  const bool combines = blockIdx.x == args.blocks;
  Fold<Operand> sum;
  if (combines) {
    const u32 each = ceil_div(args.blocks, kThreads);
    const u32 threads = ceil_div(args.blocks, each);
    const u32 mine = count_within(threadIdx.x * each, args.blocks, each);
#pragma unroll 1
    for (u32 i = 0; i < mine; ++i) {
      Operand partial;
      await(run, args.partials, threadIdx.x * each + i, partial);
      sum.add(partial, op);
    }
    sum.value = warp_reduce(sum.value, count_within(warp_id() * 32, threads, 32), op);
  } else {
    const u64 begin = (u64{blockIdx.x} * kWarps + warp_id()) * args.warp_span;
    sum = reduce_stretch(in, begin, smaller(begin + args.warp_span, run.n), op);
  }

  const bool has_result = lane_id() == 0 && sum.started;
  if (has_result) warp_sums[warp_id()] = sum.value;
  const u32 warps = __syncthreads_count(has_result);
  stop_if_block_failed();
  if (warp_id() != 0) return;
  const Operand total = warp_reduce(warp_sums[lane_id() % kWarps], warps, op);
  if (lane_id() != 0) return;
  if (!combines && args.blocks > 1) {
    post(run, args.partials, blockIdx.x, total, posted_partial);
  } else {
    Fold<Operand> result;
    result.add(init, op);
    if (warps != 0) result.add(total, op);
    store(out, 0, result.value);
  }
}

}  // namespace cccl_rt
