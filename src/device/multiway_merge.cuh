// One tile's share of merging up to four adjacent runs.
#pragma once

#include "device/sort_parts.cuh"

namespace cccl_rt {

// The runs that a tile draws on, and the tile's place in their merge.
struct Group {
  u64 first;
  u64 count;
  u64 run;
  u64 rank;

  CCCL_RT_INLINE u64 length(u32 way) const {
    return way * run < count ? smaller(count - way * run, run) : 0;
  }
};

// One thread finds how much of each of four runs precedes the tile: multi-sequence selection
// (Varman and others, 1991). Invariant: the keys in `taken` all precede the tile, and `left` more
// do. Look `step` ahead in every run: the least of those keys has at most 4 * step - 4 untaken keys
// before it, so while more than that many are left, its run gives `step` of them. Then halve it.
template <class Order>
CCCL_RT_INLINE void find_splits(u64* splits, SortBuffer buffer, const Group& group, Order& less) {
  const Key* const keys = keys_of(buffer) + group.first;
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
  for (u32 way = 0; way < 4; ++way) splits[way] = taken[way];
}

// Of a tile in each run: its start, then its end.
using Bounds = u64[2][4];

// What a tile takes from each run, laid out one after the other. They leave kMergeSlack slots free.
struct Parts {
  u32 edges[5] = {0};
  bool run_backwards = false;  // which a consistent order of unchanging keys rules out

  CCCL_RT_INLINE explicit Parts(const Bounds& bounds) {
#pragma unroll
    for (u32 way = 0; way < 4; ++way) {
      run_backwards |= bounds[1][way] < bounds[0][way];
      edges[way + 1] = edges[way] + static_cast<u32>(bounds[1][way] - bounds[0][way]);
    }
  }

  CCCL_RT_INLINE void fetch(Block::Tile& tile, const Bounds& bounds, SortBuffer from,
                            const Group& group) const {
#pragma unroll 1
    for (u32 way = 0, slot = 0; slot < edges[4]; ++way) {
      const auto length = static_cast<u32>(bounds[1][way] - bounds[0][way]);
      fetch_run(tile, slot, from, group.first + way * group.run + bounds[0][way], length);
      slot += length;
    }
  }

  // Merges the first two parts and the last two side by side, then the results.
  template <bool may_have_four>
  CCCL_RT_INLINE void merge(Block::Tile& tile, u32 per_thread, KeyOrder& less) const {
    finish_fetches();
    const u32 count = edges[4];
    const u32 first = threadIdx.x * per_thread;
    const u32 second_half = ceil_div(edges[2], per_thread) * per_thread;
    Block::Lists lists = first < second_half ? Block::Lists{0, edges[1], edges[1], edges[2], first}
                                             : Block::Lists{edges[2], edges[3], edges[3], edges[4],
                                                            first - second_half};
#pragma unroll 1
    for (u32 levels = may_have_four && edges[2] != 0 && edges[2] != count ? 2 : 1; levels != 0;
         --levels) {
      Block::merge_lists(tile, lists, per_thread, less);
      lists = {0, edges[2], second_half, second_half + count - edges[2], first};
    }
    sync_block();
  }
};

}  // namespace cccl_rt
