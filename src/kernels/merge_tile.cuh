// Merging within a block, by merge path. Expects kThreads, kItems, kIndirect and kTrusted.
//
// A comparator that is no strict weak ordering can make threads choose overlapping stretches,
// which would lose elements. So unless it is kTrusted, each thread checks that it stopped where
// the next one started. If any did not, the lists are left unmerged.
#pragma once

#include "kernels/hardware.cuh"
#include "kernels/iterators.cuh"

namespace cccl_rt {

// Wide elements stay where they are, and their indices are sorted.
using Key = Either<kIndirect, u32, Operand>;
using Cargo = Either<kIndirect, Empty, Item>;
inline constexpr bool kHasItems = !same<Item, Empty>;
inline constexpr bool kHasCargo = !same<Cargo, Empty>;
inline constexpr u32 kTile = kThreads * kItems;
inline constexpr u32 kWarps = kThreads / 32;
static_assert(kItems <= kMergeSlack + 1);

struct KeyOrder {
  Op op;
  const Operand* originals;

  template <class K>
  CCCL_RT_INLINE bool operator()(const K& left, const K& right) {
    if constexpr (kIndirect) {
      return op(originals[left], originals[right]);
    } else {
      return op(left, right);
    }
  }
};

// A thread may read kItems slots past the last list, but never compares or keeps what it finds.
struct SharedTile {
  alignas(16) alignas(Key) Key keys[kTile + kItems + 1];
  alignas(16) alignas(Cargo) Cargo cargo[kHasCargo ? kTile + kItems + 1 : 1];
  u32 warp_starts[kWarps];
  u32 warp_stops[kWarps];
};

// A thread's adjacent elements.
struct Held {
  Key keys[kItems];
  Cargo cargo[kItems];

  CCCL_RT_INLINE void take(u32 i, const SharedTile& tile, u32 slot) {
    keys[i] = tile.keys[slot];
    if constexpr (kHasCargo) cargo[i] = tile.cargo[slot];
  }

  CCCL_RT_INLINE void put(SharedTile& tile) const {
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      tile.keys[threadIdx.x * kItems + i] = keys[i];
      if constexpr (kHasCargo) tile.cargo[threadIdx.x * kItems + i] = cargo[i];
    }
  }
};

// Two sorted lists in the tile, and the first rank in their merge that a thread produces.
struct Lists {
  u32 a, a_end, b, b_end;
  u32 rank;
};

// Whether the stretch of any thread failed to meet the next one's. Also a barrier.
CCCL_RT_INLINE bool stretches_clash(SharedTile& tile, u32 start, u32 stop, bool has_next,
                                    bool warp_only) {
  if constexpr (kTrusted) {
    warp_only ? sync_warp() : sync_block();
    return false;
  } else {
    const u32 next_start = __shfl_down_sync(kAllLanes, start, 1);
    const bool clash = has_next && lane_id() != 31 && stop != next_start;
    if (warp_only) {
      sync_warp();
      return __any_sync(kAllLanes, clash);
    }
    if (lane_id() == 0) tile.warp_starts[warp_id()] = start;
    if (lane_id() == 31) tile.warp_stops[warp_id()] = has_next ? stop : ~0U;
    const bool within_warps = __syncthreads_or(clash);
    stop_if_block_failed();
    const u32 edge = smaller(lane_id(), kWarps - 2);
    const u32 edge_stop = tile.warp_stops[edge];
    return __any_sync(kAllLanes, edge_stop != ~0U && edge_stop != tile.warp_starts[edge + 1]) ||
           within_warps;
  }
}

// Merges pairs of lists in the tile, leaving each thread's part of the result in its own slots.
// If `warp_only`, no pair spans two warps and no other warp is waited for.
CCCL_RT_INLINE void merge_lists(SharedTile& tile, Lists lists, KeyOrder& less, bool warp_only) {
  const u32 a_count = lists.a_end - lists.a;
  const u32 b_count = lists.b_end - lists.b;
  const u32 rank = smaller(lists.rank, a_count + b_count);

  // Find how much of each list precedes this thread's part.
  u32 a = lists.a + (rank > b_count ? rank - b_count : 0);
  const u32 diagonal = lists.a + lists.b + rank;
  for (u32 high = lists.a + smaller(rank, a_count); a < high;) {
    const u32 middle = (a + high) / 2;
    if (less(tile.keys[diagonal - 1 - middle], tile.keys[middle])) {
      high = middle;
    } else {
      a = middle + 1;
    }
  }
  const u32 start = a;
  u32 b = diagonal - a;

  Held held;
  Key a_key = tile.keys[a];
  Key b_key = tile.keys[b];
#pragma unroll
  for (u32 i = 0; i < kItems; ++i) {
    const bool from_b = a >= lists.a_end || (b < lists.b_end && less(b_key, a_key));
    held.keys[i] = from_b ? b_key : a_key;
    if constexpr (kHasCargo) held.cargo[i] = tile.cargo[from_b ? b : a];
#if CCCL_RT_MERGE_STYLE == 0
    if (from_b) {
      b_key = tile.keys[++b];
    } else {
      a_key = tile.keys[++a];
    }
#else
    if (from_b)
      ++b;
    else
      ++a;
    const Key next = tile.keys[from_b ? b : a];
    if (from_b)
      b_key = next;
    else
      a_key = next;
#endif
  }

  if (stretches_clash(tile, start, a, rank + kItems < a_count + b_count, warp_only)) {
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      held.take(i, tile, rank + i < a_count ? lists.a + rank + i : lists.b + rank + i - a_count);
    }
    warp_only ? sync_warp() : sync_block();
  }
  held.put(tile);
}

// Sorts the first `count` elements of the tile, stably.
CCCL_RT_INLINE void sort_tile(SharedTile& tile, u32 count, KeyOrder& less) {
  // Each thread sorts its own elements by swapping neighbours.
  const u32 first = threadIdx.x * kItems;
  const u32 mine = count_within(first, count, kItems);
  Held held;
#pragma unroll
  for (u32 i = 0; i < kItems; ++i) held.take(i, tile, first + i);
#pragma unroll 1
  for (u32 round = 0; round < mine; round += 2) {
#pragma unroll
    for (u32 step = 0; step + 1 < kItems; ++step) {
      const u32 i = step < kItems / 2 ? 2 * step : 2 * (step - kItems / 2) + 1;
      if (i + 1 < mine && less(held.keys[i + 1], held.keys[i])) {
        const Key key = held.keys[i];
        held.keys[i] = held.keys[i + 1];
        held.keys[i + 1] = key;
        const Cargo cargo = held.cargo[i];
        held.cargo[i] = held.cargo[i + 1];
        held.cargo[i + 1] = cargo;
      }
    }
  }
  held.put(tile);

  // Then lists double in length.
#pragma unroll 1
  for (u32 threads = 2; threads / 2 * kItems < count; threads *= 2) {
    const bool warp_only = CCCL_RT_WARP_ONLY && threads <= 32;
    warp_only ? sync_warp() : sync_block();
    const u32 a = (threadIdx.x & ~(threads - 1)) * kItems;
    const u32 b = smaller(a + threads / 2 * kItems, count);
    merge_lists(tile, {smaller(a, count), b, b, smaller(a + threads * kItems, count), first - a},
                less, warp_only);
  }
  sync_block();
}

}  // namespace cccl_rt
