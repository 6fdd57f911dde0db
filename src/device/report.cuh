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
  cpu_division,   // that the caller's code makes, and the processor cannot
  // The rest are debug mode's, and come with values.
  unwritten,        // the operands; the numbers are the range of bytes, or zeros for all
  read_first,       // the operands
  not_associative,  // a, b, c, (a b) c and a (b c)
};
enum class NumberKind : u32 { none, signed_integer, unsigned_integer, float32, float64 };

// A fault and the kinds of its two numbers in one word, to keep a throw site small.
CCCL_RT_INLINE constexpr u32 describe(Fault fault, NumberKind first = NumberKind::none,
                                      NumberKind second = NumberKind::none) {
  return static_cast<u32>(fault) | static_cast<u32>(first) << 8 | static_cast<u32>(second) << 16;
}

// Above these, the CPU may note a host function's place among the build's functions, plus one.
inline constexpr u32 kCulpritShift = 24;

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

// Where in the data a failure happened. Zeros are "not known".
struct Place {
  u64 element;  // from element_of()
  u64 begin;    // of the input that holds the operands
  u64 end;
  u64 segment;  // its index, plus one
};

inline constexpr u32 kIndexBits = 48;
// Position `index` of the iterator in `slot`.
CCCL_RT_INLINE constexpr u64 element_of(u32 slot, u64 index) {
  return u64{slot + 1} << kIndexBits | index;
}

inline constexpr u32 kMostValues = 5;
inline constexpr u32 kMostValueBytes = 256;  // of each; the rest are not shown
inline constexpr u32 kFirstIteratorSubject = 8;

// Elements or operands to show.
template <u32 capacity>
struct Values {
  u16 subject;  // whose they are: an operator's slot, or kFirstIteratorSubject plus an iterator's
  u16 count;
  u32 stride;  // a multiple of 8
  alignas(8) u8 bytes[capacity];

  template <class... T>
  static constexpr u32 kStride = [] {
    u64 widest = 0;
    ((widest = larger<u64>(widest, sizeof(T))), ...);
    return smaller<u32>(ceil_div<u32>(widest, 8) * 8, kMostValueBytes);
  }();

  template <class... T>
  CCCL_RT_INLINE void set(u32 whose, const T&... all) {
    subject = whose;
    count = sizeof...(T);
    stride = kStride<T...>;
    [[maybe_unused]] u32 i = 0;
    (copy_bytes(bytes + kStride<T...> * i++, &all, smaller<u64>(sizeof all, kMostValueBytes)), ...);
  }

  // For values of one type, which is known only at run time.
  CCCL_RT_INLINE void add(const void* value, u64 size) {
    stride = kMostValueBytes;
    copy_bytes(bytes + stride * count++, value, smaller<u64>(size, kMostValueBytes));
  }
};
using ReportedValues = Values<kMostValues * kMostValueBytes>;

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
  // The host zeroes the place and the count of values, since stored kernels may not know of them.
  Place place;
  ReportedValues values;
};

// Ends the calling GPU thread or CPU task. Each target defines it; throw sites call it.
CCCL_RT_INLINE void fail(u32 what, const char* file, u32 line, const char* message, u64 first,
                         u64 second);

}  // namespace cccl_rt
