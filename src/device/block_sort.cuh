// Stable merging and sorting within a block or a warp, by merge path (Green, McColl and Bader,
// 2012).
//
// A comparator that is no strict weak ordering can make threads choose overlapping stretches,
// which would lose elements. So unless it is kTrusted, each thread checks that it stopped where
// the next one started. If any did not, the lists are left unmerged.
#pragma once

#include "device/warp.cuh"

namespace cccl_rt {

// Item is Empty for keys alone. With 32 threads, each warp has its own tile and may sort several
// segments in it at once.
template <class Key, class Item, class Order, u32 kThreads, u32 kPerThread, bool kTrusted>
struct BlockSort {
  static constexpr bool kHasItems = !same<Item, Empty>;
  static constexpr u32 kTile = kThreads * kPerThread;
  static constexpr u32 kWarps = kThreads / 32;
  static_assert(kPerThread <= kMergeSlack + 1);

  static CCCL_RT_INLINE u32 thread() { return kWarps == 1 ? lane_id() : threadIdx.x; }
  static CCCL_RT_INLINE void sync() { kWarps == 1 ? sync_warp() : sync_block(); }

  // A thread may read kPerThread slots past the last list, but never compares or keeps what it
  // finds.
  struct Tile {
    alignas(16) alignas(Key) Key keys[kTile + kPerThread + 1];
    alignas(16) alignas(Item) Item items[kHasItems ? kTile + kPerThread + 1 : 1];
    u32 warp_starts[kWarps];
    u32 warp_stops[kWarps];
  };

  // For an unrolled loop over a thread's `per_thread` elements, which is one of these counts or
  // kPerThread. Short inputs take fewer for each thread, since a thread works through its own in
  // turn.
  static CCCL_RT_INLINE bool is_past(u32 i, u32 per_thread) {
    return (i == 5 || i == 9 || i == 11 || i == 13 || i == 17) && i == per_thread;
  }

  // A thread's adjacent elements.
  struct Registers {
    Key keys[kPerThread];
    Item items[kPerThread];

    CCCL_RT_INLINE void take(u32 i, const Tile& tile, u32 slot) {
      keys[i] = tile.keys[slot];
      if constexpr (kHasItems) items[i] = tile.items[slot];
    }

    CCCL_RT_INLINE void put(Tile& tile, u32 per_thread) const {
#pragma unroll
      for (u32 i = 0; i < kPerThread; ++i) {
        if (is_past(i, per_thread)) break;
        tile.keys[thread() * per_thread + i] = keys[i];
        if constexpr (kHasItems) tile.items[thread() * per_thread + i] = items[i];
      }
    }

    // Swaps each neighbour at `first`, `first` + 2 and so on with the next if they are out of
    // order.
    template <u32 first>
    CCCL_RT_INLINE void order_pairs(u32 count, u32 per_thread, Order& less) {
#pragma unroll
      for (u32 i = first; i + 1 < kPerThread; i += 2) {
        if (is_past(i + 1 - first, per_thread)) break;
        if (Order::can_fail && i + 1 >= count) break;  // lanes then meet once, not after each call
        if (i + 1 < count && less(keys[i + 1], keys[i])) {
          exchange(keys[i], keys[i + 1]);
          if constexpr (kHasItems) exchange(items[i], items[i + 1]);
        }
      }
    }
  };

  // Two sorted lists in the tile, and the first rank in their merge that a thread produces.
  struct Lists {
    u32 a, a_end, b, b_end;
    u32 rank;
    u32 lanes = kAllLanes;  // of a warp's tile, those that have the same segment
  };

  // Whether the stretch of any thread failed to meet the next one's. Also a barrier.
  static CCCL_RT_INLINE bool stretches_clash(Tile& tile, u32 start, u32 stop, bool has_next,
                                             u32 lanes) {
    if constexpr (kTrusted) {
      sync();
      return false;
    }
    const u32 next_start = __shfl_down_sync(kAllLanes, start, 1);
    const bool clash = has_next && lane_id() != 31 && stop != next_start;
    if constexpr (kWarps == 1) {
      sync();
      return (__ballot_sync(kAllLanes, clash) & lanes) != 0;
    } else {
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
  static CCCL_RT_INLINE void merge_lists(Tile& tile, Lists lists, u32 per_thread, Order& less) {
    sync();
    const u32 a_count = lists.a_end - lists.a;
    const u32 b_count = lists.b_end - lists.b;
    const u32 rank = smaller(lists.rank, a_count + b_count);

    // Merge path: find how much of each list precedes this thread's part.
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
    // If a search can throw, the compiler may let the lanes go on apart, at a third of the speed.
    if constexpr (kChecked) __syncwarp();

    // Merge. Places are in bytes from here on, which saves a multiplication for each element.
    constexpr u32 kStep = sizeof(Key);
    const auto key_at = [&](u32 place) {
      return *reinterpret_cast<const Key*>(reinterpret_cast<const char*>(tile.keys) + place);
    };
    u32 b = (diagonal - a) * kStep;
    a *= kStep;
    const u32 a_end = lists.a_end * kStep;
    const u32 b_end = lists.b_end * kStep;
    // Around a comparator that can throw, a test for a list's end would be a further branch. So the
    // list's last key stands in past its end, and the answer is ignored.
    Registers registers;
    const auto leave_unmerged = [&] {
#pragma unroll
      for (u32 i = 0; i < kPerThread; ++i) {
        registers.take(i, tile, rank + i + (rank + i < a_count ? lists.a : lists.b - a_count));
      }
    };
    if (Order::can_fail && (a_count == 0 || b_count == 0)) {
      leave_unmerged();
      a += b_count == 0 ? per_thread * kStep : 0;
    } else {
      Key a_key = key_at(Order::can_fail ? smaller(a, a_end - kStep) : a);
      Key b_key = key_at(Order::can_fail ? smaller(b, b_end - kStep) : b);
#pragma unroll
      for (u32 i = 0; i < kPerThread; ++i) {
        if (is_past(i, per_thread)) break;
        const bool from_b = Order::can_fail ? (a >= a_end) | ((b < b_end) & less(b_key, a_key))
                                            : a >= a_end || (b < b_end && less(b_key, a_key));
        const u32 place = from_b ? b : a;
        registers.keys[i] = from_b ? b_key : a_key;
        if constexpr (kHasItems) registers.items[i] = tile.items[place / kStep];
        const Key next =
            key_at(Order::can_fail ? smaller(place + kStep, (from_b ? b_end : a_end) - kStep)
                                   : place + kStep);
        if (from_b) {
          b += kStep;
          b_key = next;
        } else {
          a += kStep;
          a_key = next;
        }
      }
    }

    const bool clash =
        stretches_clash(tile, start, a / kStep, rank + per_thread < a_count + b_count, lists.lanes);
    if (clash) leave_unmerged();
    if (kWarps == 1 ? !kTrusted : clash) sync();
    registers.put(tile, per_thread);
  }

  // Stably sorts the `count` elements from the first slot of thread `leader`. Only in a warp's tile
  // may threads differ in these two.
  static CCCL_RT_INLINE void sort(Tile& tile, u32 count, u32 per_thread, Order& less,
                                  u32 leader = 0) {
    // Each thread sorts its own elements by odd-even transposition, which is stable.
    const u32 first = thread() * per_thread;
    const u32 end = leader * per_thread + count;
    const u32 own_count = count_within(first, end, per_thread);
    Registers registers;
#pragma unroll
    for (u32 i = 0; i < kPerThread; ++i) {
      if (is_past(i, per_thread)) break;
      registers.take(i, tile, first + i);
    }
    const auto transpose = [&](u32 count) {
#pragma unroll 1
      for (u32 round = 0; round < own_count; round += 2) {
        registers.template order_pairs<0>(count, per_thread, less);
        registers.template order_pairs<1>(count, per_thread, less);
      }
    };
    // Around a comparator that can throw, each test of the count is a further branch.
    if (Order::can_fail && __all_sync(kAllLanes, own_count <= 1 || own_count == per_thread)) {
      if (own_count > 1) transpose(kPerThread);
    } else {
      transpose(own_count);
    }
    registers.put(tile, per_thread);

    // Then lists double in length.
    const u32 lanes = kWarps == 1 && !kTrusted ? __match_any_sync(kAllLanes, leader) : kAllLanes;
    const auto any = [](bool own) { return kWarps == 1 ? __any_sync(kAllLanes, own) != 0 : own; };
#pragma unroll 1
    for (u32 threads = 2; any(threads / 2 * per_thread < count); threads *= 2) {
      const u32 a = first - ((thread() - leader) & (threads - 1)) * per_thread;
      const u32 b = smaller(a + threads / 2 * per_thread, end);
      merge_lists(tile,
                  {smaller(a, end), b, b, smaller(a + threads * per_thread, end), first - a, lanes},
                  per_thread, less);
    }
    sync();
  }
};

}  // namespace cccl_rt
