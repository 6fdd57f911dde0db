// What the host passes to the kernels. Stored builds expect this layout (docs/serialization.md).
#pragma once

#include "device/segment_args.cuh"

namespace cccl_rt {

// One warp folds a whole segment of up to this many steps. A longer one is cut into pieces of two
// steps or more.
inline constexpr u32 kWholeSteps = 4;
inline constexpr u32 kMostPieces = 4096;

struct SegmentedReduceArgs {
  SegmentArgs segments;
  DirtyQueue pieces;
  void* totals;   // for each job
  u64* arrivals;  // at a segment's first job: its index, over 16 bits that count finished jobs
  u32 has_init;
};

}  // namespace cccl_rt
