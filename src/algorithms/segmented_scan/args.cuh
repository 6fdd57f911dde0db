// What the host passes to the kernels. Stored builds expect this layout (docs/serialization.md).
#pragma once

#include "device/segment_args.cuh"

namespace cccl_rt {

// One warp scans a whole segment of up to this many elements.
inline constexpr u32 kLongestForWarp = 4096;
// The tiles of a longer one meet at multiples of this.
inline constexpr u32 kTileAlignment = 32;

struct SegmentedScanArgs {
  SegmentArgs segments;
  DirtyQueue tiles;     // the word after its size counts the jobs that have been taken
  LookBackCells cells;  // by slot
  u32 has_init;
  u32 is_inclusive;
};

}  // namespace cccl_rt
