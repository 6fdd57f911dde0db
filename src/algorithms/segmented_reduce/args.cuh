// What the host passes to the kernels. Stored builds expect this layout (docs/serialization.md).
#pragma once

#include "device/segment_args.cuh"

namespace cccl_rt {

// One warp folds a whole segment of up to this many steps. A longer one is cut into pieces of at
// least as many.
inline constexpr u32 kWholeSteps = 4;
inline constexpr u32 kMostPieces = 4096;
// Segments of more pieces have a queue of their own, which smaller ones cannot fill.
inline constexpr u32 kFewPieces = 64;

// An owner's low bits count the segment's finished jobs.
struct SegmentedReduceArgs {
  SegmentArgs segments;
  DirtyQueue many;  // pieces of segments that have many
  JobQueue few;     // its size, jobs and owners follow those of `many`
  void* totals;     // for each job of both
  u64 longest_for_block;
  u32 has_init;
};

struct LongRowArgs {
  GridFoldArgs fold;  // of the first row, whose partials the others' follow
  u64 length;
  u32 blocks_per_row;
  u32 has_init;
};

}  // namespace cccl_rt
