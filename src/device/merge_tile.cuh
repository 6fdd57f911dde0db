// Merging within a block, by merge path. Expects kThreads, kItems, kIndirect and kTrusted.
//
// A comparator that is no strict weak ordering can make threads choose overlapping stretches,
// which would lose elements. So unless it is kTrusted, each thread checks that it stopped where
// the next one started. If any did not, the lists are left unmerged.
#pragma once

#include "device/hardware.cuh"
#include "device/iterators.cuh"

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

template <class T>
CCCL_RT_INLINE void exchange(T& a, T& b) {
  const T old = a;
  a = b;
  b = old;
}

// A thread may read kItems slots past the last list, but never compares or keeps what it finds.
struct SharedTile {
  alignas(16) alignas(Key) Key keys[kTile + kItems + 1];
  alignas(16) alignas(Cargo) Cargo cargo[kHasCargo ? kTile + kItems + 1 : 1];
  u32 warp_starts[kWarps];
  u32 warp_stops[kWarps];
};

// For an unrolled loop over a thread's `each` elements, which is 5, 9, 17 or kItems. Short inputs
// take fewer for each thread, since a thread works through its own in turn.
CCCL_RT_INLINE bool is_past(u32 i, u32 each) { return (i == 5 || i == 9 || i == 17) && i == each; }

// A thread's adjacent elements.
struct Held {
  Key keys[kItems];
  Cargo cargo[kItems];

  CCCL_RT_INLINE void take(u32 i, const SharedTile& tile, u32 slot) {
    keys[i] = tile.keys[slot];
    if constexpr (kHasCargo) cargo[i] = tile.cargo[slot];
  }

  CCCL_RT_INLINE void put(SharedTile& tile, u32 each) const {
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      if (is_past(i, each)) break;
      tile.keys[threadIdx.x * each + i] = keys[i];
      if constexpr (kHasCargo) tile.cargo[threadIdx.x * each + i] = cargo[i];
    }
  }

  // Swaps each neighbour at `first`, `first` + 2 and so on with the next if they are out of order.
  template <u32 first>
  CCCL_RT_INLINE void order_pairs(u32 count, u32 each, KeyOrder& less) {
#pragma unroll
    for (u32 i = first; i + 1 < kItems; i += 2) {
      if (is_past(i + 1 - first, each)) break;
      if (i + 1 < count && less(keys[i + 1], keys[i])) {
        exchange(keys[i], keys[i + 1]);
        if constexpr (kHasCargo) exchange(cargo[i], cargo[i + 1]);
      }
    }
  }
};

// Two sorted lists in the tile, and the first rank in their merge that a thread produces.
struct Lists {
  u32 a, a_end, b, b_end;
  u32 rank;
};

// Whether the stretch of any thread failed to meet the next one's. Also a barrier.
CCCL_RT_INLINE bool stretches_clash(SharedTile& tile, u32 start, u32 stop, bool has_next) {
  if constexpr (kTrusted) {
    sync_block();
    return false;
  } else {
    const u32 next_start = __shfl_down_sync(kAllLanes, start, 1);
    const bool clash = has_next && lane_id() != 31 && stop != next_start;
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
CCCL_RT_INLINE void merge_lists(SharedTile& tile, Lists lists, u32 each, KeyOrder& less) {
  sync_block();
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

  // Merge. Places are in bytes from here on, which saves a multiplication for each element.
  constexpr u32 kStep = sizeof(Key);
  const auto key_at = [&](u32 place) {
    return *reinterpret_cast<const Key*>(reinterpret_cast<const char*>(tile.keys) + place);
  };
  u32 b = (diagonal - a) * kStep;
  a *= kStep;
  Key a_key = key_at(a);
  Key b_key = key_at(b);
  Held held;
#pragma unroll
  for (u32 i = 0; i < kItems; ++i) {
    if (is_past(i, each)) break;
    const bool from_b = a >= lists.a_end * kStep || (b < lists.b_end * kStep && less(b_key, a_key));
    const u32 place = from_b ? b : a;
    held.keys[i] = from_b ? b_key : a_key;
    if constexpr (kHasCargo) held.cargo[i] = tile.cargo[place / kStep];
    const Key next = key_at(place + kStep);
    if (from_b) {
      b += kStep;
      b_key = next;
    } else {
      a += kStep;
      a_key = next;
    }
  }

  if (stretches_clash(tile, start, a / kStep, rank + each < a_count + b_count)) {
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      held.take(i, tile, rank + i + (rank + i < a_count ? lists.a : lists.b - a_count));
    }
    sync_block();
  }
  held.put(tile, each);
}

// Sorts the first `count` elements of the tile, stably.
CCCL_RT_INLINE void sort_tile(SharedTile& tile, u32 count, u32 each, KeyOrder& less) {
  // Each thread sorts its own elements by swapping neighbours.
  const u32 first = threadIdx.x * each;
  const u32 mine = count_within(first, count, each);
  Held held;
#pragma unroll
  for (u32 i = 0; i < kItems; ++i) {
    if (is_past(i, each)) break;
    held.take(i, tile, first + i);
  }
#pragma unroll 1
  for (u32 round = 0; round < mine; round += 2) {
    held.order_pairs<0>(mine, each, less);
    held.order_pairs<1>(mine, each, less);
  }
  held.put(tile, each);

  // Then lists double in length.
#pragma unroll 1
  for (u32 threads = 2; threads / 2 * each < count; threads *= 2) {
    const u32 a = (threadIdx.x & ~(threads - 1)) * each;
    const u32 b = smaller(a + threads / 2 * each, count);
    merge_lists(tile, {smaller(a, count), b, b, smaller(a + threads * each, count), first - a},
                each, less);
  }
  sync_block();
}

}  // namespace cccl_rt
