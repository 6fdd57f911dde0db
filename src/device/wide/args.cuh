// What the host passes to the kernels for wide elements. Stored builds expect these layouts
// (docs/serialization.md).
#pragma once

#include "device/segment_args.cuh"

namespace cccl_rt {

// A block is one warp, so that shared memory is handed out in small pieces.
inline constexpr u32 kWideThreads = 32;

// One level of a fold of equal segments, of which a whole array is the simplest case.
struct ChunkArgs {
  ColumnArgs level;  // `threads` counts the chunks
  const void* future_init;
  void* kept_init;  // where a fold copies that, since the scan that follows may overwrite it
  u32 group;        // lanes that share a chunk; a power of two
  u32 has_segments;
};

// A piece of a long segment has from one to two times this many elements for each lane, unless
// that would make too many pieces.
inline constexpr u32 kPieceRun = 64;
inline constexpr u32 kMostWidePieces = 4096;

// What a launch over segments with offsets works on.
enum class Phase : u32 {
  segments,  // all but the long ones, whose pieces go to the queue
  pieces,
  totals,   // of the pieces of each long segment
  overflow  // the long segments, whole, if the queue is full
};

struct RaggedArgs {
  SegmentArgs segments;
  DirtyQueue pieces;
  void* totals;       // for each job
  const u64* starts;  // null, or the number of adjacent segments and then where each starts
  Phase phase;
  u32 has_init;
  u32 is_inclusive;
};

}  // namespace cccl_rt
