// Gives each tile the total of all earlier tiles within one kernel: decoupled look-back (Merrill
// and Garland, 2016), on two levels at once. Some warps add up the tiles of recent groups, and
// another the groups before those. All combine in an order that timing cannot change, so results
// are the same bits on every run. Tiles must start in the order of their indices.
#pragma once

#include "device/handoff.cuh"

namespace cccl_rt {

// For a block of two warps or more. Each total has at least `room` bytes' worth of cells.
template <class T, u32 threads, u32 room = kLookBackRoom>
struct LookBack {
  static constexpr u32 kStride = larger(kCellsFor<T>, room / 8);
  // The tile's own group and up to three before it are read tile by tile, since their totals would
  // arrive one trip through memory later. As many groups make a lap, which joins the running total
  // as one term, so that a float's rounding errors have a shorter chain to add up in.
  static constexpr u32 kNear = smaller(threads / 32 - 1, 4U);
  static constexpr u32 kPauseNs = 200;

  struct Shared {
    T totals[kNear + 1];  // of the groups, from the tile's own backwards, and then of all others
  };

  const Run& run;
  LookBackCells cells;
  u32 index = blockIdx.x;  // of the tile
  bool is_last = blockIdx.x + 1 == gridDim.x;

  // As the tile starts. Dirty storage is not in the cache, and a post would wait for its line.
  CCCL_RT_INLINE void prefetch() const {
    if (threadIdx.x >= (closes_group() ? 2 : 1) || is_last) return;
    const Cell* const own = threadIdx.x == 0 ? tile_cells(index) : group_cells(group());
    asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(own)));
  }

  // One thread calls this.
  CCCL_RT_INLINE void post_tile(const T& total) const {
    if (!is_last) post(run, tile_cells(index), total, posted_partial);
  }

  // After post_tile(total); only thread 0 needs `total`. Every thread gets the total of the earlier
  // tiles. Also a barrier.
  template <class Op>
  CCCL_RT_INLINE Accumulator<T> earlier_tiles(Shared& shared, const T& total, Op& op) const {
    const u32 group = this->group();
    const u32 warp = uniform_warp_id();
    const bool posts = threadIdx.x == 0 && closes_group();
    // On a full GPU an early poll is in vain, and delays the posts.
    if (gridDim.x > 512 && index != 0 && warp <= kNear) __nanosleep(500);
    T whole;  // the total of the group that this warp reads
    if (warp < kNear && warp <= group) {
      // A whole group is added up as its last tile does it, for the same bits either way.
      const u32 count = warp == 0 ? place() : kLookBackGroup;
      const T tile = tile_totals(group - warp, count);
      T last = shuffle(tile, kLookBackGroup - 1);
      whole = warp_reduce<1>(tile, smaller(count, kLookBackGroup - 1), op);
      if (threadIdx.x == 0) {
        shared.totals[0] = whole;
        last = total;
      }
      if (lane_id() == 0 && (warp != 0 || posts)) whole = op(whole, last);
      if (posts) post(run, group_cells(group), whole, group == 0 ? posted_total : posted_partial);
    } else if (warp == kNear && warp <= group) {
      whole = groups_before(group - (kNear - 1), op);
    }
    if (lane_id() == 0 && warp - 1 < kNear) shared.totals[warp] = whole;
    sync_block();

    if (posts && group != 0 && group % kNear == 0) {  // the end of a lap
#pragma unroll 1
      for (u32 back = 1; back <= kNear; ++back) whole = op(shared.totals[back], whole);
      post(run, group_cells(group), whole, posted_total);
    }
    Accumulator<T> earlier;
    u32 back = smaller(group, kNear);
    if (back != 0) earlier.add(shared.totals[back--], op);
#pragma unroll 1
    for (; back != 0; --back) earlier.value = op(earlier.value, shared.totals[back]);
    if (place() != 0) earlier.add(shared.totals[0], op);
    return earlier;
  }

 private:
  CCCL_RT_INLINE u32 group() const { return index / kLookBackGroup; }
  CCCL_RT_INLINE u32 place() const { return index % kLookBackGroup; }
  // Such a tile posts its group's total. At the end of a lap it later posts the running total.
  CCCL_RT_INLINE bool closes_group() const { return place() == kLookBackGroup - 1 && !is_last; }

  CCCL_RT_INLINE Cell* tile_cells(u32 tile) const { return cells.tiles + u64{tile} * kStride; }
  CCCL_RT_INLINE Cell* group_cells(u32 group) const { return cells.groups + u64{group} * kStride; }

  // A whole warp calls these two. Each of the first `count` lanes gets one tile's total.
  CCCL_RT_INLINE T tile_totals(u32 group, u32 count) const {
    T total;
    const Cell* const own = tile_cells(group * kLookBackGroup + lane_id());
    for (bool waits = lane_id() < count;; pause(run, kPauseNs)) {
      if (waits) waits = peek(run, own, total) == posted_nothing;
      if (!__any_sync(kAllLanes, waits)) break;
    }
    return total;
  }

  // Not for group 0. Starts at the latest running total that is posted and adds later laps, each
  // folded from its end, which is how that total was made too. Every lane gets the result.
  template <class Op>
  CCCL_RT_INLINE T groups_before(u32 group, Op& op) const {
    const bool exists = lane_id() < group;  // lane i watches group - 1 - i
    T value;
    Posted seen = posted_nothing;
    u32 totals = 0;
    for (;; pause(run, kPauseNs)) {
      if (exists && (seen == posted_nothing || totals == 0)) {
        seen = peek(run, group_cells(group - 1 - lane_id()), value);
      }
      totals = __ballot_sync(kAllLanes, seen == posted_total);
      const u32 missing = __ballot_sync(kAllLanes, seen == posted_nothing);
      // x ^ (x - 1) masks the lanes up to the first running total. Only those are needed.
      if (totals != 0 && (missing & (totals ^ (totals - 1))) == 0) break;
    }
    u32 added = __ffs(totals) - 1;  // the lane of the latest group in the sum
    T sum = shuffle(value, added);
#pragma unroll 1
    while (added != 0) {
      const u32 end = added - smaller(added, kNear);
      T lap = shuffle(value, end);
#pragma unroll 1
      for (u32 lane = end + 1; lane < added; ++lane) lap = op(shuffle(value, lane), lap);
      sum = op(sum, lap);
      added = end;
    }
    return sum;
  }
};

}  // namespace cccl_rt
