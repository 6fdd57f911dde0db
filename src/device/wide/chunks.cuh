// Folds and scans whole arrays and equal segments of wide elements, a level in each launch. A scan
// folds on the way up and scans on the way down, so it reads its input twice. That costs less than
// a look-back, which would hold a block's shared memory while wide totals travel between blocks.
#pragma once

#include "device/chunk.cuh"
#include "device/wide/operand.cuh"

namespace cccl_rt {

// Calls work(lanes, chunk, rows, exists) with the whole warp.
template <class Work>
CCCL_RT_INLINE void with_chunk(const Run& run, const ChunkArgs& args, type_of::op& op, bool are_own,
                               Work work) {
  follow_previous_kernel();
  watch<kWideThreads>(run, true);
  const u64 number = (u64{blockIdx.x} * Lanes::kLanes + lane_id()) >> (__ffs(args.group) - 1);
  const bool exists = lane_id() < Lanes::kLanes && number < args.level.threads;
  const Chunk chunk(args.level, exists ? number : 0);
  if constexpr (kMarksRanges) {
    RangeMark range = chunk.range(args.level, are_own);
    if (args.level.values == nullptr) range.end = chunk.range(args.level, true).end;
    if (args.has_segments == 0) range.segment = {};
    mark_thread_range<kWideThreads>(range);
  }
  const Stretch rows{chunk.position, exists ? chunk.rows : 0, chunk.stride};
  Lanes::use(op, [&](Lanes& lanes) { work(lanes, chunk, rows, exists); });
}

// Folds each chunk into its total, or after `init` into the output.
extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_fold_chunks(Run run, ChunkArgs args, type_of::op op, In in, Out out,
                        const __grid_constant__ Init init) {
  const ColumnArgs& level = args.level;
  const auto fold = [&](Lanes& lanes, const Chunk& chunk, Stretch rows, bool exists) {
    const bool has_init = exists && level.has_init && level.totals == nullptr;
    lanes.fold<In, Out>({in, level.values}, rows, args.group, {seed(init, has_init)},
                        {out, level.totals}, chunk.number);
  };
  with_chunk(run, args, op, level.values == nullptr, fold);
  if (args.kept_init != nullptr && blockIdx.x == 0) {
    copy_together<kWideThreads>(static_cast<Operand*>(args.kept_init),
                                static_cast<const Operand*>(args.future_init), 1);
  }
}

#if CCCL_RT_SCANS
// The totals of the chunks, if there are several, are scanned already.
extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_scan_chunks(Run run, ChunkArgs args, type_of::op op, In in, Out out,
                        const __grid_constant__ Init init) {
  const ColumnArgs& level = args.level;
  const auto scan = [&](Lanes& lanes, const Chunk& chunk, Stretch rows, bool) {
    Seeds<Operand> seeds{seed(init, level.has_init)};
    if (args.future_init != nullptr) seeds.init = static_cast<const Operand*>(args.future_init);
    if (!chunk.is_first)
      seeds.carry = static_cast<Operand*>(level.totals) + (chunk.number - rows.stride);
    lanes.scan<In, Out>({in, level.values}, rows, args.group, seeds, {out, level.values},
                        level.is_inclusive);
  };
  with_chunk(run, args, op, false, scan);
}
#endif

}  // namespace cccl_rt
