// What the host passes to kernels. Stored builds hold kernels that expect these layouts, so a
// change needs a new protocol number beside the old one (docs/serialization.md).
#pragma once

#include "device/report.cuh"

namespace cccl_rt {

// The first parameter of every kernel.
struct Run {
  u64 n;
  // Temporary storage is dirty. Rather than clear it with another launch, a run stamps what it
  // writes with this even number, which no other run uses.
  u64 nonce;
  u64* failed;     // equals the nonce once a thread has failed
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

struct ReduceArgs {
  Cell* partials;
  u64 warp_span;  // elements
  u32 blocks;     // that reduce input; if more than one, a further block combines their results
};

inline constexpr u32 kScanGroup = 32;  // tiles

struct ScanArgs {
  Cell* tiles;
  Cell* groups;
  const void* future_init;
  u32 packs;  // for each thread
};

struct SortBuffer {
  void* keys;
  void* items;
};

// A merge tile leaves this many slots free, so that both halves of a four-way merge can start at
// a thread's first slot.
inline constexpr u32 kMergeSlack = 32;

struct MergeArgs {
  SortBuffer from;
  SortBuffer to;
  SortBuffer originals;  // if indices are sorted in place of wide elements
  u32* broken_pass;      // the pass that an inconsistent comparator derailed, or 0
  u64* splits;
  u64 run;  // length of the sorted runs in `from`
  u32 tiles_per_group;
  u32 tiles;  // for the first kernel, the most that any pass has
  u32 each;   // elements for a thread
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
  u32 tiles;  // of the look-back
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
  u32 tag;  // of a tile's own count; one more marks a running total
};

}  // namespace cccl_rt
