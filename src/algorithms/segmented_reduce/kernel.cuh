// Segmented reduce in two launches. In the first, the lanes of a warp share out short segments, a
// whole warp folds a longer one, and the longest are cut into pieces. In the second, warps fold the
// pieces, and the last to finish one of a segment folds their totals. The order of operations
// follows from a segment's start and length alone.
#pragma once

#include "algorithms/segmented_reduce/args.cuh"
#include "device/hardware.cuh"
#include "device/job_queue.cuh"
#include "device/shares.cuh"
#include "device/warp_fold.cuh"

namespace cccl_rt {

using In = type_of::d_in;
using Op = type_of::op;
using Operand = type_of::init;
inline constexpr u32 kPack = Tuning::kPack;
using Elements = Held<In::Value, kPack, Tuning::kPacks>;
using Steps = WarpFold<Operand, Tuning::kItems, Tuning::kRows>;
inline constexpr u32 kRound = 32 * Elements::kLength;

// Folds the input from `begin` to `end`, into lane 0.
CCCL_RT_INLINE Operand fold_stretch(const In& in, u64 begin, u64 end, Op& op) {
  Accumulator<Operand> sum;
#pragma unroll 1
  while (begin < end) {
    const u32 skip = begin % kPack;
    Operand part;
    if (skip == 0 && begin + Steps::kStep <= end) {
      part = Steps::whole_steps(in, begin, end, op).value;
    } else {
      const u32 extent = count_within(begin - skip, end, kRound);
      const u32 offset = lane_id() * Elements::kLength;
      Share share{begin - skip + offset, offset == 0 ? skip : 0,
                  count_within(offset, extent, Elements::kLength)};
      share.before = share.stop != 0 ? lane_id() : 0;
      Elements elements;
      elements.load(in, share);
      part = shuffle(elements.fold_through<Operand>(share, op), (extent - 1) / Elements::kLength);
      begin += extent - skip;
    }
    if (lane_id() == 0) sum.add(part, op);
  }
  return sum.value;
}

// How a segment is cut. Pieces grow with the square root of its length, which keeps both the
// slowest piece and the fold of their totals short.
struct Pieces {
  Segment segment;
  u32 doublings;  // of a step
  u32 count;

  CCCL_RT_INLINE explicit Pieces(Segment whole) : segment(whole) {
    const u64 steps = ceil_div<u64>(whole.start % kPack + whole.length, Steps::kStep);
    const int bits = 64 - __clzll(steps - 1);
    static_assert(kMostPieces == 1 << 12);
    doublings =
        whole.length <= kWholeSteps * Steps::kStep ? 3 : max(max(bits / 2 - 3, bits - 12), 1);
    count = ((steps - 1) >> doublings) + 1;
  }

  // Into lane 0.
  CCCL_RT_INLINE Operand fold(const In& in, u32 piece, Op& op) const {
    const u64 length = u64{Steps::kStep} << doublings;
    const u64 begin = segment.start - segment.start % kPack + piece * length;
    return fold_stretch(in, larger(begin, segment.start),
                        smaller(begin + length, segment.start + segment.length), op);
  }

  // Each lane folds this many adjacent totals, and then the lanes meet.
  CCCL_RT_INLINE u32 per_lane() const { return ceil_div(count, 32U); }
  CCCL_RT_INLINE Operand join_lanes(const Operand& own, Op& op) const {
    return count == 1 ? own : warp_reduce<1>(own, ceil_div(count, per_lane()), op);
  }
};

CCCL_RT_INLINE void finish(const type_of::d_out& out, u64 segment, bool has_init,
                           const Operand& init, const Operand& total, Op& op) {
  if (has_init) {
    store(out, segment, op(init, total));
  } else {
    store(out, segment, total);
  }
}

extern "C" __global__ void __launch_bounds__(kBatchThreads, Tuning::kMinBlocks)
    cccl_rt_fold_batches(Run run, SegmentedReduceArgs args, Op op, In in, type_of::d_out out,
                         Operand init, Starts starts, Ends ends) {
  follow_previous_kernel();
  open(run, args.pieces);
  watch(run, false);
  const auto fold_batch = [&](u64 first, Segment own, bool exists) {
    if (exists && own.length == 0) store(out, first + lane_id(), init);
    const bool is_short = own.start % kPack + own.length <= kRound;
    for_each_round<kPack>(own.start, is_short ? own.length : 0, Elements::kLength,
                          [&](const Share& share) {
                            Elements elements;
                            elements.load(in, share);
                            const Operand total = elements.fold_through<Operand>(share, op);
                            if (share.stop != 0 && share.is_last) {
                              finish(out, first + share.owner, args.has_init, init, total, op);
                            }
                          });
    if (__all_sync(kAllLanes, is_short)) return;

    const u32 own_pieces = is_short ? 0 : Pieces(own).count;
    const u64 slot = enqueue(run, args.pieces, own, own_pieces > 1 ? own_pieces : 0);
    if (slot != kNoRoom) args.arrivals[slot] = (first + lane_id()) << 16;
      // What is left has one piece or found the queue full, and gets the same bits as it would
      // there.
#pragma unroll 1
    for (u32 rest = __ballot_sync(kAllLanes, !is_short && slot == kNoRoom); rest != 0;
         rest &= rest - 1) {
      const u32 owner = __ffs(rest) - 1;
      const Pieces pieces(shuffle(own, owner));
      Accumulator<Operand> sum;
#pragma unroll 1
      for (u32 piece = 0; piece < pieces.count; ++piece) {
        const Operand total = shuffle(pieces.fold(in, piece, op), 0);
        if (piece - lane_id() * pieces.per_lane() < pieces.per_lane()) sum.add(total, op);
      }
      const Operand total = pieces.join_lanes(sum.value, op);
      if (lane_id() == 0) finish(out, first + owner, args.has_init, init, total, op);
    }
  };
  for_each_batch(run, args.segments, starts, ends, args.has_init, fold_batch);
}

extern "C" __global__ void __launch_bounds__(kBatchThreads, Tuning::kMinBlocks)
    cccl_rt_fold_pieces(Run run, SegmentedReduceArgs args, Op op, In in, type_of::d_out out,
                        Operand init) {
  constexpr u32 kWarps = kBatchThreads / 32;
  follow_previous_kernel();
  watch(run, true);
  const JobQueue& queue = args.pieces.queue;
  const auto size = static_cast<u32>(size_of(queue));
#pragma unroll 1
  for (u32 slot = blockIdx.x * kWarps + uniform_warp_id(); slot < size;
       slot += gridDim.x * kWarps) {
    const auto job = load_pack<Job>(queue.jobs + slot);
    if (segment_of(job).length == 0) continue;
    const Pieces pieces(segment_of(job));
    const Operand own = pieces.fold(in, job.tile, op);
    Operand* const totals = static_cast<Operand*>(args.totals) + (slot - job.tile);
    u64 arrivals = 0;
    if (lane_id() == 0) {
      totals[job.tile] = own;
      __threadfence();
      arrivals = atomicAdd(args.arrivals + (slot - job.tile), 1);
    }
    if (shuffle(static_cast<u16>(arrivals), 0) + 1U != pieces.count) continue;

    __threadfence();
    const u32 first = lane_id() * pieces.per_lane();
    const u32 count = count_within(first, pieces.count, pieces.per_lane());
    Accumulator<Operand> sum;
#pragma unroll(sizeof(Operand) <= 16 ? 8 : 1)
    for (u32 i = 0; i < count; ++i) sum.add(totals[first + i], op);
    const Operand total = pieces.join_lanes(sum.value, op);
    if (lane_id() == 0) finish(out, arrivals >> 16, args.has_init, init, total, op);
  }
}

}  // namespace cccl_rt
