// Merge sort: sort tiles, then merge runs two or four at a time between two buffers.
//
// If an inconsistent comparator makes the tiles of a pass overlap, that pass is marked as broken
// and later ones do nothing. The buffer that it read still holds every element, and the last
// kernel copies the output from there.
#pragma once

#include "device/order_check.cuh"
#include "device/sort_parts.cuh"

namespace cccl_rt {

inline constexpr bool kFourWay = CCCL_RT_FOUR_WAY;

CCCL_RT_INLINE u32 merge_tile(const MergeArgs& args) {
  return kThreads * args.items_per_thread - kMergeSlack;
}

template <class Input, class T>
CCCL_RT_INLINE void read_tile(T* to, const Input& in, u64 first, u32 count) {
  if constexpr (!Input::is_pointer) {
#pragma unroll 1
    for (u32 i = threadIdx.x; i < count; i += kThreads) to[i] = in.read(first + i);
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
  Block::sort(tile, count, args.items_per_thread, less);
  write_tile(args.to, first, tile, count);
}

// The runs that a tile of this pass draws on, and the tile's place in their merge.
struct Group {
  u64 first;
  u64 count;
  u64 run;
  u64 rank;

  CCCL_RT_INLINE Group(const MergeArgs& args, u64 n, u32 tile)
      : first(tile / args.tiles_per_group * args.run * args.ways),
        count(smaller(n - first, args.run * args.ways)),
        run(args.run),
        rank(u64{tile % args.tiles_per_group} * merge_tile(args)) {}

  CCCL_RT_INLINE u64 length(u32 way) const {
    return way * run < count ? smaller(count - way * run, run) : 0;
  }
};

CCCL_RT_INLINE bool earlier_pass_broke(const MergeArgs& args) {
  return !kTrusted && broke_before(args.pass, *args.broken_pass);
}

// For each tile, how much of each of four runs precedes it: multi-sequence selection (Varman and
// others, 1991). Invariant: the keys in `taken` all precede the tile, and `left` more do.
// Look `step` ahead in every run: the least of those keys has at most 4 * step - 4 untaken keys
// before it, so while more than that many are left, its run gives `step` of them. Then halve it.
#if CCCL_RT_FOUR_WAY
extern "C" __global__ void __launch_bounds__(32) cccl_rt_split(Run run, MergeArgs args, Op op) {
  follow_previous_kernel();
  watch(run, true);
  const u32 tile = blockIdx.x * blockDim.x + threadIdx.x;
  if (tile >= args.tiles || earlier_pass_broke(args)) return;
  const Group group(args, run.n, tile);
  const Key* const keys = keys_of(args.from) + group.first;
  KeyOrder less = order_of(op, args.originals);

  // A step is taken at most four times, so narrow keys for all four are loaded at once.
  constexpr u32 kAhead = sizeof(Key) <= 16 ? 4 : 1;
  u64 taken[4] = {};
  u64 left = group.rank;
  for (u32 shift = 63 - __clzll(left / 4 + 1); left != 0;) {
    const u64 step = 1ULL << shift;
    Key ahead[4][kAhead];
    u32 loaded[4];
    u32 used[4] = {};
#pragma unroll
    for (u32 way = 0; way < 4; ++way) {
      loaded[way] = smaller<u64>((group.length(way) - taken[way]) >> shift, kAhead);
      const Key* const from = keys + way * group.run + taken[way] - 1;
#pragma unroll
      for (u32 i = 0; i < kAhead; ++i) {
        if (i < loaded[way]) ahead[way][i] = from[(i + 1) * step];
      }
    }
    const u32 due = (left + 3) >> shift >= 4 ? ((left + 3) >> shift) - 3 : 0;
    const u32 picks = smaller(due, kAhead);
#pragma unroll 1
    for (u32 pick = 0; pick < picks; ++pick) {
      u32 least = 4;
      Key least_key;
#pragma unroll
      for (u32 way = 0; way < 4; ++way) {
        if (used[way] < loaded[way] && (least == 4 || less(ahead[way][0], least_key))) {
          least = way;
          least_key = ahead[way][0];
        }
      }
#pragma unroll
      for (u32 way = 0; way < 4; ++way) {
        if (way != least) continue;
        ++used[way];
#pragma unroll
        for (u32 i = 0; i + 1 < kAhead; ++i) ahead[way][i] = ahead[way][i + 1];
      }
    }
#pragma unroll
    for (u32 way = 0; way < 4; ++way) taken[way] += used[way] * step;
    left -= picks * step;
    if (picks == due) --shift;
  }
#pragma unroll
  for (u32 way = 0; way < 4; ++way) args.splits[4 * u64{tile} + way] = taken[way];
}
#endif

// Two neighbouring tiles each search for the split between them, and the second compares.
CCCL_RT_INLINE void agree_on_split(const MergeArgs& args, u32 boundary, u64 split) {
  const u64 ours = u64{args.pass} << 56 | split;
  const u64 theirs = atomicExch(args.splits + boundary, ours);
  if (theirs >> 56 == args.pass && theirs != ours) *args.broken_pass = args.pass;
}

extern "C" __global__ void __launch_bounds__(kThreads, Tuning::kMinBlocks)
    cccl_rt_merge(Run run, MergeArgs args, Op op) {
  __shared__ Block::Tile tile;
  __shared__ u64 bounds[2][4];  // of the tile in each run: its start, then its end
  follow_previous_kernel();
  watch(run, true);
  const bool skips = earlier_pass_broke(args);
  const Group group(args, run.n, blockIdx.x);
  const u32 count = count_within(group.rank, group.count, merge_tile(args));
  const Key* const keys = keys_of(args.from) + group.first;
  KeyOrder less = order_of(op, args.originals);

  // Find the tile's part of each run.
  if (kFourWay && args.ways == 4) {
    if (threadIdx.x < 8) {
      const bool at_end = threadIdx.x >= 4 && group.rank + count == group.count;
      bounds[threadIdx.x / 4][threadIdx.x % 4] =
          at_end ? group.length(threadIdx.x % 4) : args.splits[4 * u64{blockIdx.x} + threadIdx.x];
    }
  } else if (warp_id() < 2 && !skips) {
    const u64 rank = group.rank + warp_id() * count;
    const u64 split = merge_path<32>(keys, group.length(0), group.length(1), rank, less);
    if (lane_id() < 4) {
      bounds[warp_id()][lane_id()] = lane_id() == 0 ? split : lane_id() == 1 ? rank - split : 0;
    }
  }
  sync_block();
  if (skips) return;

  // Bring the parts in, one after the other.
  u32 edges[5] = {0};
  bool backwards = false;
#pragma unroll
  for (u32 way = 0; way < 4; ++way) {
    backwards |= bounds[1][way] < bounds[0][way];
    edges[way + 1] = edges[way] + static_cast<u32>(bounds[1][way] - bounds[0][way]);
  }
  if (!kTrusted && backwards) {
    *args.broken_pass = args.pass;
    return;
  }
#pragma unroll 1
  for (u32 way = 0, slot = 0; slot < count; ++way) {
    const auto length = static_cast<u32>(bounds[1][way] - bounds[0][way]);
    fetch_run(tile, slot, args.from, group.first + way * group.run + bounds[0][way], length);
    slot += length;
  }
  if (!kTrusted && args.ways == 2 && threadIdx.x < 2) {
    const u64 rank = group.rank + threadIdx.x * count;
    if (rank != 0 && rank != group.count) {
      agree_on_split(args, blockIdx.x + threadIdx.x, bounds[threadIdx.x][0]);
    }
  }
  finish_fetches();

  // Merge the first two parts and the last two side by side, then the results.
  const u32 first = threadIdx.x * args.items_per_thread;
  const u32 second_half = ceil_div(edges[2], args.items_per_thread) * args.items_per_thread;
  Block::Lists lists = first < second_half ? Block::Lists{0, edges[1], edges[1], edges[2], first}
                                           : Block::Lists{edges[2], edges[3], edges[3], edges[4],
                                                          first - second_half};
#pragma unroll 1
  for (u32 levels = kFourWay && edges[2] != 0 && edges[2] != count ? 2 : 1; levels != 0; --levels) {
    Block::merge_lists(tile, lists, args.items_per_thread, less);
    lists = {0, edges[2], second_half, second_half + count - edges[2], first};
  }
  sync_block();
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
  const Key* const keys = keys_of(final_buffer(args));
  const auto key = [&](u64 i) -> const Operand& { return operand_of(keys[i], args.originals); };
  for (u64 i = u64{blockIdx.x} * kThreads + threadIdx.x; i < run.n;
       i += u64{gridDim.x} * kThreads) {
    Witness witness;
    if (check_order_at(i, run.n, key, op, witness)) continue;
    if (claim_report(run)) {
      run.report->witness = witness;
      send_report(run, describe(Fault::ordering));
    }
    return;
  }
}
#endif

}  // namespace cccl_rt
