// What the host passes to kernels. Stored builds hold kernels that expect these layouts, so a
// change needs a new protocol number beside the old one (docs/serialization.md).
#pragma once

#include "device/report.cuh"

namespace cccl_rt {

inline constexpr u32 kMostIterators = 6;
inline constexpr u32 kMostOperators = 2;

// The first parameter of every kernel.
struct Run {
  u64 n;
  // Temporary storage is dirty. Rather than clear it with another launch, a run stamps what it
  // writes with this even number, which no other run uses.
  u64 nonce;
  u64* failed;     // equals the nonce once a thread has failed; one more after a fault in the data
  Report* report;  // host memory; null if nothing can fail
  u64 call;
  // A launch copies as many bytes as its kernel declares, so others never see this one.
#if defined(CCCL_RT_GUARDED) || !defined(__CUDACC__)
  u64 stack_bytes;  // that recursion may take
#endif
};

// Eight bytes of a value that one block hands to others, and their stamp.
struct alignas(16) Cell {
  u64 bits;
  u64 stamp;
};

struct GridFoldArgs {
  Cell* partials;
  u64 warp_span;  // elements
  u32 blocks;     // that fold input; if more than one, a further block combines their results
};

inline constexpr u32 kLookBackGroup = 32;  // tiles

// Where the tiles of a kernel post their totals for a look-back.
struct LookBackCells {
  Cell* tiles;
  Cell* groups;
};

// Each total has the cells for at least this many bytes. Fewer on a cache line means fewer blocks
// that poll it while it is written.
inline constexpr u32 kLookBackRoom = 32;

struct CompactionArgs {
  LookBackCells cells;
  u64 limits[kMostIterators];  // Call::limits
  u32 tile;                    // elements
  u64* starts;                 // for a kernel that leaves its runs to others (RaggedArgs::starts)
};

// The two columns of a sort. `items` is null if there are none.
struct SortBuffer {
  void* keys;
  void* items;
};

// A merged tile leaves this many slots free, so that both halves of a four-way merge can start at
// a thread's first slot.
inline constexpr u32 kMergeSlack = 32;
CCCL_RT_INLINE constexpr u32 merge_tile(u32 threads, u32 items) {
  return threads * items - kMergeSlack;
}
inline constexpr u32 kSplitThreads = 32;

struct MergeArgs {
  SortBuffer from;
  SortBuffer to;
  SortBuffer originals;  // if indices are sorted in place of wide elements
  u32* broken_pass;      // the pass in which the comparator contradicted itself, or 0
  u64* splits;
  u64 run;  // length of the sorted runs in `from`
  u32 tiles_per_group;
  u32 tiles;  // for the first kernel, the most that any pass has
  u32 items_per_thread;
  u32 ways;
  u32 pass;  // from 1
};

enum SortOutputs : u32 { output_keys = 1, output_items = 2, output_both = 3 };

inline constexpr u32 kRadixDigits = 256;
// A look-back word has this many bits of count under a 3-bit tag.
inline constexpr u32 kRadixCountBits = 29;

struct RadixCountArgs {
  const void* keys;
  u64* starts;           // [pass][digit], zeroed
  u32* finished_blocks;  // zeroed
  u32* lookback;
  u32 tiles;   // of the look-back
  u32 shift;   // of the first digit
  u64 window;  // the bits that count, after that shift
};

// One pass over one portion of the keys, short enough for a look-back word to count.
struct RadixArgs {
  SortBuffer from;  // at the portion's start
  SortBuffer to;
  const u64* starts;  // of each digit in `to`
  u64* next_starts;   // for the next portion
  u32* lookback;
  u32 count;
  u32 shift;
  u32 tag;   // of a tile's own count; one more marks a running total
  u32 mask;  // of a digit
};

// A look-back word is at most two launches old, so three tags in turn need no clearing.
CCCL_RT_INLINE constexpr u32 radix_tag(u32 launch) { return 1 + 2 * (launch % 3); }

}  // namespace cccl_rt
