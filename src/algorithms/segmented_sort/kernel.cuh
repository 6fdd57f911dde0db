// Segmented sort by merging. The lanes of a warp share out short segments and sort them side by
// side. Longer ones are cut into tiles, which blocks sort and then merge four runs at a time. Each
// segment starts in the buffer from which its own passes end in the main one.
//
// If an inconsistent comparator makes the tiles of a pass overlap, that segment's later passes do
// nothing, and it is restored from the buffer that the broken pass read.
#pragma once

#include "algorithms/segmented_sort/parts.cuh"

namespace cccl_rt {

using Warp = BlockSort<Key, Payload, KeyOrder, 32, Tuning::kItems, kTrusted>;

// A warp's tile, and where each lane's share of it belongs.
struct WarpTile {
  Warp::Tile tile;
  struct alignas(16) Origin {
    u64 index;     // in the input and the output
    u32 position;  // in the buffers, for an indirect sort
    u32 count;
  } origins[32];

  // Calls move(slot, index, position) for each element, with neighbouring lanes at neighbouring
  // indices: along a share, or across the shares if segments are columns.
  template <class Move>
  CCCL_RT_INLINE void for_each(u32 per_thread, u64 stride, Move move) const {
    const u32 reciprocal = 0x10000 / per_thread + 1;
#pragma unroll(kIndirect ? 1 : 2)
    for (u32 row = 0; row < per_thread; ++row) {
      const u32 slot = stride == 1 ? 32 * row + lane_id() : lane_id() * per_thread + row;
      const u32 lane = slot * reciprocal >> 16;
      const u32 i = slot - lane * per_thread;
      const auto origin = load_pack<Origin>(origins + lane);
      if (i < origin.count) move(slot, origin.index + i * stride, origin.position + i);
    }
  }
};

CCCL_RT_INLINE void enqueue_long(const Run& run, const SegmentedSortArgs& args, u64 index,
                                 Segment own) {
  const bool by_radix =
      Tuning::kRadixFrom != 0 && own.length >= Tuning::kRadixFrom && own.length <= kLongestForRadix;
  const u32 kind = own.length <= Warp::kTile ? 3 : own.length <= kTile ? 0 : by_radix ? 2 : 1;
  const u32 tiles =
      by_radix ? ceil_div<u64>(own.length, kRadixTile) : ceil_div<u64>(own.length, kTile);
  if (kind == 1) atomicMax(args.longest_merged, own.length);
#pragma unroll 1
  for (u32 turn = 0; turn < 3; ++turn) {
    const JobQueue queue = turn == 0 ? args.single : turn == 1 ? args.merged : args.radix;
    if (enqueue(queue, index, own, kind == turn ? tiles : 0) == kNoRoom && kind == turn) {
      report_data_fault(run, Fault::overlap, 0, 0);
    }
  }
}

extern "C" __global__ void __launch_bounds__(kBatchThreads, Tuning::kBatchMinBlocks)
    cccl_rt_sort_batches(Run run, SegmentedSortArgs args, Op op, KeysIn keys, ItemsIn items,
                         KeysOut keys_out, ItemsOut items_out, Starts starts, Ends ends) {
  __shared__ WarpTile tiles[kBatchThreads / 32];
  follow_previous_kernel();
  watch<kBatchThreads>(run, false);
  WarpTile& own_tile = tiles[uniform_warp_id()];
  Warp::Tile& tile = own_tile.tile;
  KeyOrder less = order_of(op, args.originals);

  const auto sort_batch = [&](u64 first, Segment own, bool) {
    const bool is_long = own.length > Warp::kTile;
    if (kHasOffsets && __any_sync(kAllLanes, is_long))
      enqueue_long(run, args, first + lane_id(), own);
    const u32 length = is_long ? 0 : own.length;
    const u32 per_thread =
        fewest_per_thread([&](u32 count) { return __all_sync(kAllLanes, length <= count); });
    for_each_round<1>(own.start, length, per_thread, [&](const Share& share) {
      const u32 offset = share.before * per_thread;
      const Layout layout(args, share.base - offset);
      own_tile.origins[lane_id()] = {layout.of(offset), static_cast<u32>(share.base), share.stop};
      sync_warp();
      own_tile.for_each(per_thread, layout.stride, [&](u32 slot, u64 index, u32 position) {
        take(tile, slot, keys, items, index, position, args.originals);
      });
      finish_fetches();
      sync_warp();
      const u32 leader = lane_id() - share.before;
      const u32 count = share.stop != 0 ? share.extent : 0;
      mark_segment(first + share.owner, {layout.first, (share.extent - 1) * layout.stride + 1});
      // This ends in sync_warp(), so a warp that has lost a lane writes nothing. In place, it would
      // lose elements.
      Warp::sort(tile, count, per_thread, less, leader);
      own_tile.for_each(per_thread, layout.stride, [&](u32 slot, u64 index, u32) {
        give(keys_out, items_out, index, tile.keys, tile.items, slot, args.originals);
      });
      if constexpr (!kTrusted) {
        if (args.checks_order) {
          sync_warp();
          check_order(run, op, args.originals, tile.keys + leader * per_thread, count, layout,
                      offset, offset + share.stop, 1);
        }
      }
      sync_warp();
    });
  };
  Segments{run, args.segments, starts, ends, true}.for_each_batch(keys, sort_batch);
}

extern "C" __global__ void __launch_bounds__(kThreads, Tuning::kMinBlocks)
    cccl_rt_sort_jobs(Run run, SegmentedSortArgs args, Op op, KeysIn keys, ItemsIn items,
                      KeysOut keys_out, ItemsOut items_out) {
  __shared__ Block::Tile tile;
  follow_previous_kernel();
  watch(run, true);
  KeyOrder less = order_of(op, args.originals);
  const u64 merged = jobs_in(args.merged);
  const u64 jobs = merged + jobs_in(args.single);
#pragma unroll 1
  for (u64 turn = blockIdx.x; turn < jobs; turn += gridDim.x) {
    const bool is_whole = turn >= merged;
    const JobQueue& queue = is_whole ? args.single : args.merged;
    const u64 slot = slot_in_memory_order(args, is_whole ? turn - merged : turn, kTile);
    const Job job = job_at(args, queue, slot, kTile);
    const Segment segment = segment_of(job);
    const u64 offset = u64{job.tile} * kTile;
    const u32 count = count_within(offset, segment.length, kTile);
    if (count == 0) continue;
    const Layout layout(args, segment.start);
#pragma unroll(kIndirect ? 1 : 4)
    for (u32 i = threadIdx.x; i < count; i += kThreads) {
      take(tile, i, keys, items, layout.of(offset + i), segment.start + offset + i, args.originals);
    }
    finish_fetches();
    sync_block();
    mark_warp_range(range_of(args, queue, slot, job, segment.start + offset, count));
    Block::sort(tile, count, fewest_per_thread([&](u32 each) { return count <= each * kThreads; }),
                less);
    if (is_whole) {
#pragma unroll(kIndirect ? 1 : 4)
      for (u32 i = threadIdx.x; i < count; i += kThreads) {
        give(keys_out, items_out, layout.of(i), tile.keys, tile.items, i, args.originals);
      }
      if constexpr (!kTrusted) {
        if (args.checks_order) {
          sync_block();
          check_order(run, op, args.originals, tile.keys, count, layout, threadIdx.x, count,
                      kThreads);
        }
      }
    } else {
      write_tile(buffer_after(args, segment.length, 0), segment.start + offset, tile, count);
    }
    sync_block();
  }
}

// The length of the runs that a pass merges.
CCCL_RT_INLINE u64 run_length(u32 pass) { return u64{kTile} << 2 * (pass - 1); }

CCCL_RT_INLINE Group group_of(Segment segment, u64 tile, u32 pass) {
  const u64 offset = (tile >> 2 * pass << 2 * pass) * kTile;
  return {segment.start + offset, smaller(segment.length - offset, 4 * run_length(pass)),
          run_length(pass), tile * kTile - offset};
}

CCCL_RT_INLINE bool takes_pass(const SegmentedSortArgs& args, u64 slot, const Job& job, u32 pass) {
  return pass <= merge_passes(args, segment_of(job).length) &&
         !(kMayBreak && broke_before(pass, args.broken_passes[slot - job.tile]));
}

CCCL_RT_INLINE u64 jobs_in_pass(const SegmentedSortArgs& args, u32 pass) {
  return kHasOffsets && *args.longest_merged <= run_length(pass) ? 0 : jobs_in(args.merged);
}

extern "C" __global__ void __launch_bounds__(kSplitThreads)
    cccl_rt_split_jobs(Run run, SegmentedSortArgs args, Op op, u32 pass) {
  follow_previous_kernel();
  watch<kSplitThreads>(run, true);
  const u64 slot = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  if (slot >= jobs_in_pass(args, pass)) return;
  const Job job = job_at(args, args.merged, slot, kTile);
  if (!takes_pass(args, slot, job, pass)) return;
  const Segment segment = segment_of(job);
  KeyOrder less = order_of(op, args.originals);
  const Group group = group_of(segment, job.tile, pass);
  mark_thread_range<kSplitThreads>(
      range_of(args, args.merged, slot, job, group.first, group.count));
  find_splits(args.splits + 4 * slot, buffer_after(args, segment.length, pass - 1), group, less);
}

extern "C" __global__ void __launch_bounds__(kThreads, Tuning::kMinBlocks)
    cccl_rt_merge_jobs(Run run, SegmentedSortArgs args, Op op, u32 pass) {
  __shared__ Block::Tile tile;
  __shared__ Bounds bounds;
  follow_previous_kernel();
  watch(run, true);
  KeyOrder less = order_of(op, args.originals);
  const u64 jobs = jobs_in_pass(args, pass);
#pragma unroll 1
  for (u64 slot = blockIdx.x; slot < jobs; slot += gridDim.x) {
    const Job job = job_at(args, args.merged, slot, kTile);
    const u64 split = args.splits[4 * slot + threadIdx.x % 8];
    if (!takes_pass(args, slot, job, pass)) continue;
    const Segment segment = segment_of(job);
    const Group group = group_of(segment, job.tile, pass);
    const u32 count = count_within(group.rank, group.count, kTile);
    if (threadIdx.x < 8) {
      const bool at_end = threadIdx.x >= 4 && group.rank + count == group.count;
      bounds[threadIdx.x / 4][threadIdx.x % 4] = at_end ? group.length(threadIdx.x % 4) : split;
    }
    mark_warp_range(range_of(args, args.merged, slot, job, group.first, group.count));
    sync_block();
    const Parts parts(bounds);
    // Segments that overlap can make even a built-in ordering run backwards.
    if (parts.run_backwards) {
      args.broken_passes[slot - job.tile] = pass;
    } else {
      parts.fetch(tile, bounds, buffer_after(args, segment.length, pass - 1), group);
      parts.merge<true>(tile, Tuning::kItems, less);
      write_tile(buffer_after(args, segment.length, pass), group.first + group.rank, tile, count);
    }
    sync_block();
  }
}

// Brings a segment to the main buffer if a broken pass left it in the other.
extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_restore_jobs(Run run, SegmentedSortArgs args) {
  if constexpr (kMayBreak) {
    follow_previous_kernel();
    watch_others(run, true);
    const u64 jobs = jobs_in(args.merged);
#pragma unroll 1
    for (u64 slot = blockIdx.x; slot < jobs; slot += gridDim.x) {
      const Job job = job_at(args, args.merged, slot, kTile);
      const Segment segment = segment_of(job);
      const u32 broken = args.broken_passes[slot - job.tile];
      if (broken == 0 || buffer_after(args, segment.length, broken).keys != args.main.keys)
        continue;
      const u64 first = segment.start + u64{job.tile} * kTile;
      const u32 count = count_within(first, segment.start + segment.length, kTile);
      copy_together<kThreads, 1>(keys_of(args.main) + first, keys_of(args.spare) + first, count);
      if constexpr (kHasPayload) {
        copy_together<kThreads, 1>(payload_of(args.main) + first, payload_of(args.spare) + first,
                                   count);
      }
    }
  }
}

// Brings segments of several tiles from the main buffer to the output.
extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_finish_jobs(Run run, SegmentedSortArgs args, KeysOut keys_out, ItemsOut items_out) {
  follow_previous_kernel();
  watch(run, true);
  for_each_sorted_tile(args, [&](Segment segment, u64 begin, u64 end) {
    const Layout layout(args, segment.start);
#pragma unroll(kIndirect ? 1 : 4)
    for (u64 i = begin + threadIdx.x; i < end; i += kThreads) {
      give(keys_out, items_out, layout.of(i), keys_of(args.main), payload_of(args.main),
           segment.start + i, args.originals);
    }
  });
}

#if !CCCL_RT_TRUSTED
// Runs last, so that a comparator that throws here finds the output whole.
extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_check_jobs(Run run, SegmentedSortArgs args, Op op) {
  follow_previous_kernel();
  watch(run, true);
  for_each_sorted_tile(args, [&](Segment segment, u64 begin, u64 end) {
    check_order(run, op, args.originals, keys_of(args.main) + segment.start, segment.length,
                Layout(args, segment.start), begin + threadIdx.x, end, kThreads);
  });
}
#endif

}  // namespace cccl_rt
