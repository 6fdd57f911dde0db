// How the caller's code reports a failure, on both targets. Stored kernels write this layout, so
// it belongs to the launch protocol (docs/serialization.md).
#pragma once

#include "device/base.cuh"

namespace cccl_rt {

enum class Fault : u32 {
  none,
  thrown,
  assertion,
  ordering,
  library,  // a throw in libcu++; the message is the name of the function
  trap,
  stack,
  division,    // by zero; the first number is the element
  over_limit,  // the line is the slot of an output; the numbers are the count and its limit
  // In these two, the witness's positions are a segment, its start and its end.
  offsets,        // the numbers are the input's length, and 1 if that is only what its memory holds
  empty_segment,  // with no initial value
  overlap,        // the segments hold more elements than the input
};
enum class NumberKind : u32 { none, signed_integer, unsigned_integer, float32, float64 };

// A fault and the kinds of its two numbers in one word, to keep a throw site small.
CCCL_RT_INLINE constexpr u32 describe(Fault fault, NumberKind first = NumberKind::none,
                                      NumberKind second = NumberKind::none) {
  return static_cast<u32>(fault) | static_cast<u32>(first) << 8 | static_cast<u32>(second) << 16;
}

// Three positions in the sorted keys that no strict weak ordering could compare as they did.
struct Witness {
  enum Rule : u32 {
    before_itself,  // less(a, a)
    out_of_order,   // less(c, a)
    intransitive,   // less(a, c) differs from less(a, b) || less(b, c)
  };
  static constexpr int kShownBytes = 16;

  Rule rule;
  u32 answers;  // bit 0: less(a, b); bit 1: less(b, c); bit 2: less(a, c)
  u64 position[3];
  u8 key[3][kShownBytes];
};

struct Report {
  u32 what;  // from describe(); 0 while the report is empty
  u32 line;
  u32 block;
  u32 thread;
  u64 call;  // the host's name for the run that failed
  u64 numbers[2];
  Witness witness;
  char file[1040];     // cut if the last byte is not NUL
  char message[1024];  // likewise; each "{}" stands for a number
};

// Ends the calling GPU thread or CPU task. Each target defines it; throw sites call it.
CCCL_RT_INLINE void fail(u32 what, const char* file, u32 line, const char* message, u64 first,
                         u64 second);

}  // namespace cccl_rt
