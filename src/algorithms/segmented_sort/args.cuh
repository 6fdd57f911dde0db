// What the host passes to the kernels. Stored builds expect this layout (docs/serialization.md).
#pragma once

#include "device/segment_args.cuh"

namespace cccl_rt {

// A look-back word must count a digit's start, its keys and a tile of padding.
inline constexpr u64 kLongestForRadix = (1U << kRadixCountBits) - (1U << 20);

// The four-way passes that leave one run of these tiles.
CCCL_RT_INLINE u32 passes_over(u64 length, u32 tile) {
  const u64 further = length != 0 ? (length - 1) / tile : 0;
#ifdef __CUDACC__
  return (65 - __clzll(further)) / 2;
#else
  return further != 0 ? (65 - __builtin_clzll(further)) / 2 : 0;
#endif
}

// Whether a broken merge needs mending. If not, it can only spoil segments that overlap.
CCCL_RT_INLINE constexpr bool may_break(bool has_comparator, bool is_indirect) {
  return has_comparator || is_indirect;
}

// The buffers hold each segment in one piece: at its offset, or equal ones one after the other.
struct SegmentedSortArgs {
  SegmentArgs segments;
  u64 inner;
  // The tiles of segments that are too long for a warp. For equal segments a queue has no memory:
  // it is full, and its jobs follow from their slots.
  JobQueue single;  // segments of one tile
  JobQueue merged;
  JobQueue radix;
  u64* longest_merged;
  SortBuffer main;  // where the last pass of each segment ends
  SortBuffer spare;
  SortBuffer originals;  // if indices are sorted in place of wide elements
  u64* splits;           // [slot][run]
  u32* broken_passes;    // at a segment's first slot
  u32* digit_counts;     // [segment][pass][digit]
  u32* lookback;         // [slot][digit]
  u32 checks_order;
  u32 even_passes;  // the tiles must be sorted into `main`, so a last pass may only copy
};

struct SegmentedRadixArgs {
  SortBuffer from;
  SortBuffer to;
  u32 pass;
};

}  // namespace cccl_rt
