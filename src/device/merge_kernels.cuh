// Merge sort: sort tiles, then merge runs two or four at a time between two buffers.
//
// If an inconsistent comparator makes the tiles of a pass overlap, that pass is marked as broken
// and later ones do nothing. The buffer that it read still holds every element, and the last
// kernel copies the output from there.
#pragma once

#include "device/multiway_merge.cuh"
#include "device/order_check.cuh"

namespace cccl_rt {

inline constexpr bool kFourWay = CCCL_RT_FOUR_WAY;

CCCL_RT_INLINE u32 merge_tile(const MergeArgs& args) {
  return merge_tile(kThreads, args.items_per_thread);
}

template <class Input, class T>
CCCL_RT_INLINE void read_tile(T* to, const Input& in, u64 first, u32 count) {
  if constexpr (!Input::is_pointer) {
    load_together<kThreads, 4>(to, in, first, count);
  } else if constexpr (kIndirect) {
    copy_together<kThreads>(to, in.data + first, count);
  } else {
    fetch_together<kThreads>(to, in.data + first, count);
  }
}

template <class K, class C>
CCCL_RT_INLINE void fill_tile(K* keys, C* payload, const KeysIn& in, const ItemsIn& in_items,
                              SortBuffer originals, u64 first, u32 count) {
  if constexpr (kIndirect) {
    read_tile(static_cast<Operand*>(originals.keys) + first, in, first, count);
    if constexpr (kHasItems) {
      read_tile(static_cast<Item*>(originals.items) + first, in_items, first, count);
    }
    for (u32 i = threadIdx.x; i < count; i += kThreads) keys[i] = first + i;
  } else {
    read_tile(keys, in, first, count);
    if constexpr (kHasItems) read_tile(payload, in_items, first, count);
    finish_fetches();
  }
  sync_block();
}

extern "C" __global__ void __launch_bounds__(kThreads, Tuning::kMinBlocks)
    cccl_rt_sort_tiles(Run run, MergeArgs args, Op op, KeysIn in, ItemsIn in_items) {
  __shared__ Block::Tile tile;
  follow_previous_kernel();
  watch(run, false);
  const u64 first = u64{blockIdx.x} * kThreads * args.items_per_thread;
  const u32 count = count_within(first, run.n, kThreads * args.items_per_thread);
  if constexpr (!kTrusted) {
    // Clears what later passes check the comparator with.
    const u64 thread = u64{blockIdx.x} * kThreads + threadIdx.x;
    if (thread == 0) *args.broken_pass = 0;
    if (thread < args.tiles) args.splits[thread] = 0;
  }
  fill_tile(tile.keys, tile.items, in, in_items, args.originals, first, count);
  KeyOrder less = order_of(op, args.originals);
  mark_warp_range({first, first + count});
  Block::sort(tile, count, args.items_per_thread, less);
  write_tile(args.to, first, tile, count);
}

CCCL_RT_INLINE Group group_of(const MergeArgs& args, u64 n, u32 tile) {
  const u64 first = tile / args.tiles_per_group * args.run * args.ways;
  return {first, smaller(n - first, args.run * args.ways), args.run,
          u64{tile % args.tiles_per_group} * merge_tile(args)};
}

CCCL_RT_INLINE bool earlier_pass_broke(const MergeArgs& args) {
  return !kTrusted && broke_before(args.pass, *args.broken_pass);
}

#if CCCL_RT_FOUR_WAY
extern "C" __global__ void __launch_bounds__(kSplitThreads)
    cccl_rt_split(Run run, MergeArgs args, Op op) {
  follow_previous_kernel();
  watch<kSplitThreads>(run, true);
  const u32 tile = blockIdx.x * blockDim.x + threadIdx.x;
  if (tile >= args.tiles || earlier_pass_broke(args)) return;
  KeyOrder less = order_of(op, args.originals);
  const Group group = group_of(args, run.n, tile);
  mark_thread_range<kSplitThreads>({group.first, group.first + group.count});
  find_splits(args.splits + 4 * u64{tile}, args.from, group, less);
}
#endif

// How much of the first of two runs precedes `rank` in their merge. Each lane of the warp tries one
// place at a time.
CCCL_RT_INLINE u64 merge_path(const Key* keys, u64 first_length, u64 second_length, u64 rank,
                              KeyOrder& less) {
  u64 low = rank - smaller(rank, second_length);
  for (u64 high = smaller(rank, first_length); low < high;) {
    const u64 step = ceil_div<u64>(high - low, 32);
    const u64 at = low + (lane_id() + 1) * step - 1;
    const bool precedes = at < high && !less(keys[first_length + rank - 1 - at], keys[at]);
    low += __popc(__ballot_sync(kAllLanes, precedes)) * step;
    high = smaller(high, low + step - 1);
  }
  return low;
}

// Two neighbouring tiles each search for the split between them, and the second compares.
CCCL_RT_INLINE void agree_on_split(const MergeArgs& args, u32 boundary, u64 split) {
  const u64 ours = u64{args.pass} << 56 | split;
  const u64 theirs = atomicExch(args.splits + boundary, ours);
  if (theirs >> 56 == args.pass && theirs != ours) *args.broken_pass = args.pass;
}

extern "C" __global__ void __launch_bounds__(kThreads, Tuning::kMinBlocks)
    cccl_rt_merge(Run run, MergeArgs args, Op op) {
  __shared__ Block::Tile tile;
  __shared__ Bounds bounds;
  follow_previous_kernel();
  watch(run, true);
  const bool skips = earlier_pass_broke(args);
  const Group group = group_of(args, run.n, blockIdx.x);
  const u32 count = count_within(group.rank, group.count, merge_tile(args));
  const Key* const keys = keys_of(args.from) + group.first;
  KeyOrder less = order_of(op, args.originals);
  mark_warp_range({group.first, group.first + group.count});

  // Find the tile's part of each run.
  if (kFourWay && args.ways == 4) {
    if (threadIdx.x < 8) {
      const bool at_end = threadIdx.x >= 4 && group.rank + count == group.count;
      bounds[threadIdx.x / 4][threadIdx.x % 4] =
          at_end ? group.length(threadIdx.x % 4) : args.splits[4 * u64{blockIdx.x} + threadIdx.x];
    }
  } else if (warp_id() < 2 && !skips) {
    const u64 rank = group.rank + warp_id() * count;
    const u64 split = merge_path(keys, group.length(0), group.length(1), rank, less);
    if (lane_id() < 4) {
      bounds[warp_id()][lane_id()] = lane_id() == 0 ? split : lane_id() == 1 ? rank - split : 0;
    }
  }
  sync_block();
  if (skips) return;

  const Parts parts(bounds);
  if (!kTrusted && parts.run_backwards) {
    *args.broken_pass = args.pass;
    return;
  }
  parts.fetch(tile, bounds, args.from, group);
  if (!kTrusted && args.ways == 2 && threadIdx.x < 2) {
    const u64 rank = group.rank + threadIdx.x * count;
    if (rank != 0 && rank != group.count) {
      agree_on_split(args, blockIdx.x + threadIdx.x, bounds[threadIdx.x][0]);
    }
  }
  parts.merge<kFourWay>(tile, args.items_per_thread, less);
  write_tile(args.to, group.first + group.rank, tile, count);
}

// The last two kernels get the buffer that pass `args.pass` wrote as `to`, and the other as `from`.
CCCL_RT_INLINE SortBuffer final_buffer(const MergeArgs& args) {
  const u32 broken = kTrusted ? 0 : *args.broken_pass;
  return broken != 0 && (args.pass - broken) % 2 == 0 ? args.from : args.to;
}

// Writes `count` outputs from `first`, each from `values` at the matching `origins`, if any.
template <class T, class Output>
CCCL_RT_INLINE void write_output(const Output& out, const void* values, const u32* origins,
                                 u64 first, u32 count) {
  const T* const from = static_cast<const T*>(values);
  if constexpr (same<Output, Pointer<T>> && !kIndirect) {
    if (out.data != from) copy_together<kThreads>(out.data + first, from + first, count);
  } else if constexpr (same<Output, Pointer<T>> && sizeof(T) >= 32) {
    for (u64 i = first + warp_id(); i < first + count; i += Block::kWarps) {
      copy_together<32>(out.data + i, from + origins[i], 1);
    }
  } else {
#pragma unroll 1
    for (u64 i = first + threadIdx.x; i < first + count; i += kThreads) {
      store(out, i, from[kIndirect ? origins[i] : i]);
    }
  }
}

// Brings the result to the output, if it is not there yet.
extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_finish(Run run, MergeArgs args, SortOutputs which, KeysOut out, ItemsOut out_items) {
  follow_previous_kernel();
  watch(run, true);
  const SortBuffer sorted = final_buffer(args);
  const SortBuffer values = kIndirect ? args.originals : sorted;
  const auto* origins = static_cast<const u32*>(sorted.keys);
  for (u64 first = u64{blockIdx.x} * Block::kTile; first < run.n;
       first += u64{gridDim.x} * Block::kTile) {
    const u32 count = count_within(first, run.n, Block::kTile);
    if (which != output_items) write_output<Operand>(out, values.keys, origins, first, count);
    if constexpr (kHasItems) {
      if (which != output_keys) write_output<Item>(out_items, values.items, origins, first, count);
    }
  }
}

#if !CCCL_RT_TRUSTED
// Strict mode. Runs last, so that a witness does not keep the output from being written.
extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_check_order(Run run, MergeArgs args, Op op) {
  follow_previous_kernel();
  watch(run, true);
  mark_warp_range({0, run.n});
  const Key* const keys = keys_of(final_buffer(args));
  const auto key = [&](u64 i) -> const Operand& { return operand_of(keys[i], args.originals); };
  for (u64 i = u64{blockIdx.x} * kThreads + threadIdx.x; i < run.n;
       i += u64{gridDim.x} * kThreads) {
    Witness witness;
    if (check_order_at(i, run.n, key, op, witness)) continue;
    if (claim_report(run)) {
      run.report->witness = witness;
      show_keys(witness, key, run.report->values);
      send_report(run, describe(Fault::ordering));
    }
    return;
  }
}
#endif

}  // namespace cccl_rt
