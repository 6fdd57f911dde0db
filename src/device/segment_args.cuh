// What the host passes to kernels that work on segments. Stored builds expect these layouts
// (docs/serialization.md).
#pragma once

#include "device/protocol.cuh"

namespace cccl_rt {

inline constexpr u32 kBatchThreads = 128;  // of the kernel that reads the segments

struct SegmentArgs {
  u64 count;
  u64 limit;     // of an offset
  u64 length;    // of equal segments
  u32 is_open;   // the limit is only what the input's memory holds
  u32 per_warp;  // adjacent segments
};

// One tile of a long segment. Positions have 48 bits.
struct alignas(16) Job {
  u32 start_low;
  u32 length_low;
  u16 start_high;
  u16 length_high;
  u32 tile;
};

// The first kernel leaves long segments here for later ones. A segment's jobs are adjacent.
struct JobQueue {
  Job* jobs;
  u64* size;  // counts the jobs that found no room too
  u64 capacity;
  // Null, or at a segment's first job its index, over 16 bits for the algorithm's own use.
  u64* owners;
};

// A queue in dirty storage. The first block zeroes `size` and the word after it, and then stamps
// `opened`.
struct DirtyQueue {
  JobQueue queue;
  Cell* opened;
};

inline constexpr u32 kColumnThreads = 256;

// One level of a fold down the columns of an outer x length x inner array. A thread takes `chunk`
// rows of one column.
struct ColumnArgs {
  void* values;  // the totals of the level below, or null for the input
  void* totals;  // outer x chunks x inner, or null if there is one chunk
  u64 length;
  u64 inner;
  u64 chunk;
  u64 chunks;
  u64 threads;
  u32 has_init;
  u32 is_inclusive;
  u64 input_length;
};

}  // namespace cccl_rt
