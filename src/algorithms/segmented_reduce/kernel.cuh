// Segmented reduce in two launches. The first folds all but the longest segments, which it cuts
// into pieces: with many segments the lanes of a warp share out the short ones, and with few each
// has a block. In the second, warps fold the pieces, and the last to finish one of a segment folds
// their totals. Timing has no effect on the order of operations. The host knows the length of equal
// rows, so a few long ones take one launch instead.
#pragma once

#include "algorithms/segmented_reduce/args.cuh"
#include "device/grid_fold.cuh"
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
inline constexpr u32 kWarps = kBatchThreads / 32;
inline constexpr u32 kRound = 32 * Elements::kLength;

// Segments that always fit in one share, and for which the work of sharing out would dominate.
inline constexpr u32 kTiny = smaller(Elements::kLength - kPack + 1, 4U);

CCCL_RT_INLINE Operand fold_tiny(const In& in, Segment segment, Op& op) {
  const auto length = static_cast<u32>(segment.length);
  In::Value values[kTiny] = {};
#pragma unroll
  for (u32 i = 0; i < kTiny; ++i) {
    if (i == 0 || i < length) values[i] = in.read(segment.start + i);
  }
  Operand total = convert<Operand>(values[0]);
#pragma unroll
  for (u32 i = 1; i < kTiny; ++i) {
    if (i < length) total = op(total, convert<Operand>(values[i]));
  }
  return total;
}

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
    static_assert(kMostPieces == 1 << 12 && kWholeSteps == 1 << 2);
    doublings =
        whole.length <= kWholeSteps * Steps::kStep ? 3 : max(max(bits / 2 - 3, bits - 12), 2);
    count = ((steps - 1) >> doublings) + 1;
  }

  // Of a piece, and so the end of the one before.
  CCCL_RT_INLINE u64 begin(u32 piece) const {
    const u64 at = segment.start - segment.start % kPack + (u64{piece} * Steps::kStep << doublings);
    return smaller(larger(at, segment.start), segment.end());
  }

  // Into lane 0.
  CCCL_RT_INLINE Operand fold(const In& in, u32 piece, Op& op) const {
    return fold_stretch(in, begin(piece), begin(piece + 1), op);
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

// Equal segments need no checks, so a lane can have several in flight.
CCCL_RT_INLINE void fold_tiny_rows(const SegmentedReduceArgs& args, u64 first, const In& in,
                                   const type_of::d_out& out, const Operand& init, Op& op) {
  constexpr u32 kRows = kChecked || sizeof(Operand) > 8 ? 1 : 4;
  const u32 count = count_within(first, args.segments.count, args.segments.per_warp);
  const u64 length = args.segments.length;
  const auto fold_rows = [&]<u32 rows>(u32 at) {
    Operand totals[rows];
#pragma unroll
    for (u32 i = 0; i < rows; ++i) {
      const Segment segment{(first + at + 32 * i) * length, length};
      mark_segment(first + at + 32 * i, segment);
      totals[i] = fold_tiny(in, segment, op);
    }
#pragma unroll
    for (u32 i = 0; i < rows; ++i)
      finish(out, first + at + 32 * i, args.has_init, init, totals[i], op);
  };
  u32 at = lane_id();
#pragma unroll 1
  for (; kRows > 1 && at + 32 * (kRows - 1) < count; at += 32 * kRows) {
    fold_rows.template operator()<kRows>(at);
  }
#pragma unroll 1
  for (; at < count; at += 32) fold_rows.template operator()<1>(at);
}

// The whole warp calls this. Gives false if the lane's segment has one piece or found no room.
CCCL_RT_INLINE bool hand_over(const Run& run, const SegmentedReduceArgs& args, u64 index,
                              Segment own) {
  const u32 pieces = own.length > kWholeSteps * Steps::kStep ? Pieces(own).count : 0;
  if (!__any_sync(kAllLanes, pieces != 0)) return false;
  await_opening(run, args.many);
  const bool has_few = pieces <= kFewPieces;
  const u64 among_many = enqueue(args.many.queue, index, own, has_few ? 0 : pieces);
  const u64 among_few = enqueue(args.few, index, own, has_few ? pieces : 0);
  return among_many != kNoRoom || among_few != kNoRoom;
}

// Into lane 0, with the same bits as through the queue.
CCCL_RT_INLINE Operand fold_in_warp(const In& in, Segment segment, Op& op) {
  const Pieces pieces(segment);
  Accumulator<Operand> sum;
#pragma unroll 1
  for (u32 piece = 0; piece < pieces.count; ++piece) {
    const Operand total = shuffle(pieces.fold(in, piece, op), 0);
    if (piece - lane_id() * pieces.per_lane() < pieces.per_lane()) sum.add(total, op);
  }
  return pieces.join_lanes(sum.value, op);
}

extern "C" __global__ void __launch_bounds__(kBatchThreads, Tuning::kMinBlocks)
    cccl_rt_fold_batches(Run run, SegmentedReduceArgs args, Op op, In in, type_of::d_out out,
                         Operand init, Starts starts, Ends ends) {
  follow_previous_kernel();
  open(run, args.many);
  watch<kBatchThreads>(run, false);
  const Segments segments{run, args.segments, starts, ends, args.has_init != 0};
  if (!kHasOffsets && kTiny > 1 && args.segments.length - 1 < kTiny) {
    return fold_tiny_rows(args, segments.first_of_warp(), in, out, init, op);
  }
  // Longer segments wait for a loop of their own, since both need most of the registers.
  u32 waiting = 0;  // a bit for each batch
  const u64 first_of_warp = segments.first_of_warp();
  segments.for_each_batch(in, [&](u64 first, Segment own, bool exists) {
    if (kTiny > 1 && __all_sync(kAllLanes, own.length - 1 < kTiny)) {
      mark_segment(first + lane_id(), own);
      return finish(out, first + lane_id(), args.has_init, init, fold_tiny(in, own, op), op);
    }
    if (exists && own.length == 0) store(out, first + lane_id(), init);
    const bool is_short = own.start % kPack + own.length <= kRound;
    if (!is_short) waiting |= 1U << static_cast<u32>(first - first_of_warp) / 32;
    const auto fold_round = [&](const Share& share) {
      Elements elements;
      elements.load(in, share);
      mark_segment(first + share.owner, share.segment<kPack>());
      const Operand total = elements.fold_through<Operand>(share, op);
      if (share.stop != 0 && share.is_last) {
        finish(out, first + share.owner, args.has_init, init, total, op);
      }
    };
    for_each_round<kPack>(own.start, is_short ? own.length : 0, Elements::kLength, fold_round);
  });

#pragma unroll 1
  while (__any_sync(kAllLanes, waiting != 0)) {
    const u64 index = first_of_warp + 32 * (__ffs(waiting) - 1) + lane_id();
    Segment own{};
    if (waiting != 0) segments.check(index, segments.read(index), own);
    waiting &= waiting - 1;
    sync_warp();
    const bool is_queued = hand_over(run, args, index, own);
#pragma unroll 1
    for (u32 rest = __ballot_sync(kAllLanes, own.length != 0 && !is_queued); rest != 0;
         rest &= rest - 1) {
      const u32 owner = __ffs(rest) - 1;
      const Segment segment = shuffle(own, owner);
      if constexpr (kMarksRanges) mark_segment(shuffle(index, owner), segment);
      const Operand total = shuffle(fold_in_warp(in, segment, op), 0);
      if (lane_id() == owner) finish(out, index, args.has_init, init, total, op);
    }
  }
}

extern "C" __global__ void __launch_bounds__(2 * kBatchThreads, ceil_div(Tuning::kMinBlocks, 2U))
    cccl_rt_fold_singly(Run run, SegmentedReduceArgs args, Op op, In in, type_of::d_out out,
                        Operand init, Starts starts, Ends ends) {
  __shared__ Operand totals[2 * kWarps];
  follow_previous_kernel();
  open(run, args.many);
  watch(run, false);
  const Segments segments{run, args.segments, starts, ends, args.has_init != 0};
  Segment segment{};
  const bool exists = segments.check(blockIdx.x, segments.read(blockIdx.x), segment);
  sync_warp();
  if (exists && segment.length == 0 && threadIdx.x == 0) store(out, blockIdx.x, init);
  if (segment.length == 0) return;
  const auto owner = SegmentMark::of(blockIdx.x);
  if (segment.length > args.longest_for_block) {
    if (uniform_warp_id() != 0) return;
    if (shuffle(hand_over(run, args, blockIdx.x, lane_id() == 0 ? segment : Segment{}), 0)) return;
    mark_warp_range({segment.start, segment.end(), owner});
    const Operand total = fold_in_warp(in, segment, op);
    if (lane_id() == 0) finish(out, blockIdx.x, args.has_init, init, total, op);
    return;
  }

  const u32 skip = segment.start % kPack;
  const u32 extent = skip + segment.length;
  const u32 span = ceil_div(extent, blockDim.x / 32 * Steps::kStep) * Steps::kStep;
  const u32 begin = uniform_warp_id() * span;
  if (begin < extent) {
    const u64 from = segment.start - skip + larger(begin, skip);
    const u64 to = segment.start - skip + smaller(begin + span, extent);
    mark_warp_range({from, to, owner});
    const Operand total = fold_stretch(in, from, to, op);
    if (lane_id() == 0) totals[warp_id()] = total;
  }
  sync_block();
  mark_warp_range({segment.start, segment.end(), owner});
  if (threadIdx.x != 0) return;
  Operand total = totals[0];
#pragma unroll 1
  for (u32 warp = 1; warp * span < extent; ++warp) total = op(total, totals[warp]);
  finish(out, blockIdx.x, args.has_init, init, total, op);
}

extern "C" __global__ void __launch_bounds__(kBatchThreads, Tuning::kMinBlocks)
    cccl_rt_fold_pieces(Run run, SegmentedReduceArgs args, Op op, In in, type_of::d_out out,
                        Operand init) {
  follow_previous_kernel();
  watch(run, true);
  const JobQueue& queue = args.many.queue;
  const auto many = static_cast<u32>(size_of(queue));
  const u32 size = many + size_of(args.few);
#pragma unroll 1
  for (u32 turn = blockIdx.x * kWarps + uniform_warp_id(); turn < size;
       turn += gridDim.x * kWarps) {
    const u32 slot = turn < many ? turn : turn - many + queue.capacity;
    const auto job = load_pack<Job>(queue.jobs + slot);
    if (segment_of(job).length == 0) continue;
    const Pieces pieces(segment_of(job));
    u64* const owner = queue.owners + (slot - job.tile);
    mark_warp_range({pieces.begin(job.tile), pieces.begin(job.tile + 1), SegmentMark::at(owner)});
    const Operand own = pieces.fold(in, job.tile, op);
    Operand* const totals = static_cast<Operand*>(args.totals) + (slot - job.tile);
    u64 arrivals = 0;
    if (lane_id() == 0) {
      totals[job.tile] = own;
      __threadfence();
      arrivals = atomicAdd(owner, 1);
    }
    if (shuffle(static_cast<u16>(arrivals), 0) + 1U != pieces.count) continue;

    __threadfence();
    mark_warp_range({pieces.segment.start, pieces.segment.end(), SegmentMark::at(owner)});
    const u32 first = lane_id() * pieces.per_lane();
    const u32 count = count_within(first, pieces.count, pieces.per_lane());
    Accumulator<Operand> sum;
#pragma unroll(sizeof(Operand) <= 16 ? 8 : 1)
    for (u32 i = 0; i < count; ++i) sum.add(totals[first + i], op);
    const Operand total = pieces.join_lanes(sum.value, op);
    if (lane_id() == 0) finish(out, arrivals >> 16, args.has_init, init, total, op);
  }
}

#if !CCCL_RT_HAS_OFFSETS
extern "C" __global__ void __launch_bounds__(Tuning::kRowThreads)
    cccl_rt_fold_long_rows(Run run, LongRowArgs args, Op op, In in, type_of::d_out out,
                           Operand init) {
  watch(run, false);
  const u32 row = blockIdx.x / args.blocks_per_row;
  GridFoldArgs own = args.fold;
  own.partials += u64{row} * own.blocks * kCellsFor<Operand>;
  GridFold<Operand, Tuning::kRowThreads, Tuning::kRowItems, Tuning::kRowRows>::fold(
      run, own, blockIdx.x - row * args.blocks_per_row,
      {row * args.length, (row + 1) * args.length, SegmentMark::of(row)}, in, op,
      [&](const Accumulator<Operand>& sum) {
        finish(out, row, args.has_init, init, sum.value, op);
      });
}
#endif

}  // namespace cccl_rt
