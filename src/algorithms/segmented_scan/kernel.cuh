// Segmented scan in two launches and one pass over memory. In the first, the lanes of a warp share
// out short segments, and long ones are cut into tiles. In the second, blocks take the tiles in
// turn and look back within the segment. The order of operations follows from a segment's start
// and length alone.
#pragma once

#include "algorithms/segmented_scan/args.cuh"
#include "device/job_queue.cuh"
#include "device/shares.cuh"
#include "device/tile_scan.cuh"

namespace cccl_rt {

using In = type_of::d_in;
using Out = type_of::d_out;
inline constexpr u32 kSharePack = Tuning::kSharePack;
inline constexpr u32 kSharePacks = Tuning::kSharePacks;
using Elements = Held<In::Value, kSharePack, kSharePacks>;
using Results = Pack<Out::Value, kSharePack>;
inline constexpr u32 kPerThread = Tuning::kPacks * kPack;
inline constexpr u32 kTile = kThreads * kPerThread;

// Stores the pack that begins `first` elements into a share.
template <class Output>
CCCL_RT_INLINE void store_results(const Output& out, u64 base, u32 skip, u32 stop, u32 first,
                                  const Results& results) {
  if (first >= stop) return;
  if constexpr (Output::is_pointer && kSharePack > 1) {
    if (reinterpret_cast<u64>(out.data) % sizeof(Results) == 0 && (first != 0 || skip == 0) &&
        first + kSharePack <= stop) {
      return store_pack(out.data + base + first, results);
    }
  }
#pragma unroll
  for (u32 i = 0; i < kSharePack; ++i) {
    if ((first != 0 || i >= skip) && first + i < stop) out.write(base + first + i, results.at[i]);
  }
}

// If most shares are full, lanes first swap packs, so that neighbours write to neighbouring places.
CCCL_RT_INLINE void store_shares(const Out& out, const Share& share,
                                 const Results (&results)[kSharePacks]) {
  if constexpr (kSharePacks > 1 || (kSharePack > 1 && !Out::is_pointer)) {
    if (__popc(__ballot_sync(kAllLanes, share.stop == Elements::kLength)) > 24) {
      // A gap after every eight packs keeps lanes on different banks.
      __shared__ Results staged[kBatchThreads / 32][36 * kSharePacks];
      const auto place = [&](u32 pack) { return staged[warp_id()] + pack + pack / 8; };
#pragma unroll
      for (u32 i = 0; i < kSharePacks; ++i)
        store_pack(place(lane_id() * kSharePacks + i), results[i]);
      sync_warp();
      const u64 packed = share.base << 16 | share.skip << 8 | share.stop;
      if constexpr (Out::is_pointer) {
#pragma unroll
        for (u32 i = 0; i < kSharePacks; ++i) {
          const u32 pack = 32 * i + lane_id();
          const u64 its = shuffle(packed, pack / kSharePacks);
          store_results(out, its >> 16, its >> 8 & 0xFF, its & 0xFF,
                        pack % kSharePacks * kSharePack, load_pack<Results>(place(pack)));
        }
      } else {
#pragma unroll
        for (u32 i = 0; i < Elements::kLength; ++i) {
          const u32 at = 32 * i + lane_id();
          const u32 item = at % Elements::kLength;
          const u64 its = shuffle(packed, at / Elements::kLength);
          if (item < (its >> 8 & 0xFF) || item >= (its & 0xFF)) continue;
          out.write((its >> 16) + item, place(at / kSharePack)->at[at % kSharePack]);
        }
      }
      return sync_warp();
    }
  }
#pragma unroll
  for (u32 i = 0; i < kSharePacks; ++i) {
    store_results(out, share.base, share.skip, share.stop, i * kSharePack, results[i]);
  }
}

CCCL_RT_INLINE u32 tiles_of(Segment segment) {
  return ceil_div<u64>(segment.start % kTileAlignment + segment.length, kTile);
}

// Checks need more registers.
inline constexpr u32 kMinBlocks = kChecked ? smaller(Tuning::kMinBlocks, 8U) : Tuning::kMinBlocks;

extern "C" __global__ void __launch_bounds__(kBatchThreads, kMinBlocks)
    cccl_rt_scan_batches(Run run, SegmentedScanArgs args, Op op, In in, Out out, Operand init,
                         Starts starts, Ends ends) {
  follow_previous_kernel();
  open(run, args.tiles);
  watch<kBatchThreads>(run, false);
  const auto scan_batch = [&](u64 first, Segment own, bool) {
    const bool is_long = own.length > kLongestForWarp;
    if (__any_sync(kAllLanes, is_long)) {
      await_opening(run, args.tiles);
      const u64 slot =
          enqueue(args.tiles.queue, first + lane_id(), own, is_long ? tiles_of(own) : 0);
      if (is_long && slot == kNoRoom) report_data_fault(run, Fault::overlap, 0, 0);
    }
    Operand carried;  // from a round that ended within a segment
    const auto scan_round = [&](const Share& share) {
      Elements elements;
      elements.load(in, share);
      mark_segment(first + share.owner, share.segment<kSharePack>());
      const Operand through = elements.fold_through<Operand>(share, op);
      const Operand before = shuffle(through, lane_id() - 1);
      Accumulator<Operand> running;
      if (share.continues) {
        running.add(carried, op);
      } else if (args.has_init) {
        running.add(init, op);
      }
      if (share.before != 0) running.add(before, op);
      Results results[kSharePacks] = {};
      Elements::for_each(share, [&](u32 i, bool is_first) {
        Operand item = convert<Operand>(elements.at[i]);
        if (!is_first) __builtin_assume(running.started);
        scan_item(item, running, args.is_inclusive, op);
        results[i / kSharePack].at[i % kSharePack] = convert<Out::Value>(item);
      });
      carried = shuffle(running.value, 31);
      store_shares(out, share, results);
    };
    for_each_round<kSharePack>(own.start, is_long ? 0 : own.length, Elements::kLength, scan_round);
  };
  Segments{run, args.segments, starts, ends, true}.for_each_batch(in, scan_batch);
}

extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_scan_tiles(Run run, SegmentedScanArgs args, Op op, In in, Out out, Operand init) {
  __shared__ ScanShared shared;
  __shared__ u64 taken;
  __shared__ Job taken_job;
  follow_previous_kernel();
  watch(run, true);
  const JobQueue& queue = args.tiles.queue;
  const u64 size = size_of(queue);
  if (blockIdx.x >= size) return;
#pragma unroll 1
  for (;;) {
    // Taking jobs in order means that a tile waits only for blocks that are running.
    if (threadIdx.x == 0) {
      const u64 next = atomicAdd(queue.size + 1, 1);
      taken = next;
      if (next < size) taken_job = queue.jobs[next];
    }
    sync_block();
    if (taken >= size) return;
    const Job job = taken_job;
    const Segment segment = segment_of(job);
    if (segment.length == 0) return;
    const u64 slot = taken - job.tile;
    const u64 end = segment.end();
    const u64 begin = segment.start - segment.start % kTileAlignment + u64{job.tile} * kTile;
    const u64 first = larger(begin, segment.start);
    const u32 count = smaller(begin + kTile, end) - first;
    const TileLookBack look_back{
        run,
        {args.cells.tiles + slot * TileLookBack::kStride,
         args.cells.groups + slot / kLookBackGroup * TileLookBack::kStride},
        job.tile,
        begin + kTile >= end};
    // A short last tile is spread over all threads. The count of packs stays odd.
    const u32 packs = look_back.is_last ? ceil_div(count, kThreads * kPack) | 1 : Tuning::kPacks;
    scan_tile(
        shared, look_back, in, out, first, count, packs * kPack, args.is_inclusive, args.has_init,
        [&]() -> Operand { return init; }, op, segment.start, SegmentMark::at(queue.owners + slot));
  }
}

}  // namespace cccl_rt
