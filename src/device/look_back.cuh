// Gives each tile the total of all earlier tiles within one kernel: decoupled look-back (Merrill
// and Garland, 2016), on two levels at once. One warp adds up the earlier tiles of the tile's
// group, and another the earlier groups. Both combine in an order that timing cannot change, so
// results are the same bits on every run. Blocks must start in the order of their indices.
#pragma once

#include "device/handoff.cuh"

namespace cccl_rt {

template <class T>
struct LookBack {
  const Run& run;
  LookBackCells cells;

  static CCCL_RT_INLINE u32 group() { return blockIdx.x / kLookBackGroup; }
  static CCCL_RT_INLINE u32 place() { return blockIdx.x % kLookBackGroup; }
  static CCCL_RT_INLINE bool is_last_tile() { return blockIdx.x + 1 == gridDim.x; }
  // The tile that posts its group's totals.
  static CCCL_RT_INLINE bool closes_group() {
    return place() == kLookBackGroup - 1 && !is_last_tile();
  }

  // One thread calls each of these three, in this order.
  CCCL_RT_INLINE void post_tile(const T& total) const {
    if (!is_last_tile()) post(run, cells.tiles, blockIdx.x, total, posted_partial);
  }
  CCCL_RT_INLINE void post_group(const T& total) const {
    post(run, cells.groups, group(), total, group() == 0 ? posted_total : posted_partial);
  }
  CCCL_RT_INLINE void post_through_group(const T& total) const {
    post(run, cells.groups, group(), total, posted_total);
  }

  // A whole warp calls these two, and every lane gets the result.
  template <class Op>
  CCCL_RT_INLINE Accumulator<T> earlier_in_group(Op& op) const {
    Accumulator<T> sum;
    if (place() != 0) {
      T earlier;
      if (lane_id() < place()) await(run, cells.tiles, blockIdx.x - place() + lane_id(), earlier);
      sum.add(shuffle(warp_reduce(earlier, place(), op), 0), op);
    }
    return sum;
  }

  // Not for group 0. Starts at the latest running total that is posted and adds later groups from
  // left to right, which is how that total was made too.
  template <class Op>
  CCCL_RT_INLINE T earlier_groups(Op& op) const {
    const bool exists = lane_id() < group();  // lane i watches group() - 1 - i
    T value;
    Posted seen = posted_nothing;
    u32 totals = 0;
    for (;; pause(run)) {
      if (exists && (seen == posted_nothing || totals == 0)) {
        seen = peek(run, cells.groups, group() - 1 - lane_id(), value);
      }
      totals = __ballot_sync(kAllLanes, seen == posted_total);
      const u32 missing = __ballot_sync(kAllLanes, seen == posted_nothing);
      // x ^ (x - 1) masks the lanes up to the first running total. Only those are needed.
      if (totals != 0 && (missing & (totals ^ (totals - 1))) == 0) break;
    }
    Accumulator<T> sum;
#pragma unroll 1
    for (int lane = __ffs(totals) - 1; lane >= 0; --lane) sum.add(shuffle(value, lane), op);
    return sum.value;
  }

  struct Shared {
    T in_group;
    T before_group;
  };

  // All of the above after post_tile(), for a block of two warps or more. `total` is the tile's, in
  // thread 0. Every thread gets the total of the earlier tiles. Also a barrier.
  template <class Op>
  CCCL_RT_INLINE Accumulator<T> earlier_tiles(Shared& shared, const T& total, Op& op) const {
    const bool posts = threadIdx.x == 0 && closes_group();
    Accumulator<T> in_group;
    if (warp_id() == 0) {
      in_group = earlier_in_group(op);
      if (lane_id() == 0 && in_group.started) shared.in_group = in_group.value;
      if (posts) {
        in_group.add(total, op);
        post_group(in_group.value);
      }
    } else if (warp_id() == 1 && group() != 0) {
      const T before = earlier_groups(op);
      if (lane_id() == 0) shared.before_group = before;
    }
    sync_block();
    if (posts && group() != 0) post_through_group(op(shared.before_group, in_group.value));
    Accumulator<T> earlier;
    if (group() != 0) earlier.add(shared.before_group, op);
    if (place() != 0) earlier.add(shared.in_group, op);
    return earlier;
  }
};

}  // namespace cccl_rt
