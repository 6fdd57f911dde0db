// What the host and debug mode's builds pass each other. Such a build is never stored for another
// release, so these layouts may change.
#pragma once

#include "device/report.cuh"

namespace cccl_rt {

// About a fold's results that differed by more than rounding should.
struct Doubts {
  u32 count;
  u32 allowed;
  u32 postponed;  // may pass `room`
  u32 room;
  void* operands;  // three for each that was postponed
};

// The first member of an operator. Its state follows, and then zeros.
struct DebugOptions {
  Doubts* doubts;
  bool calls_twice;
  bool shows_operands;  // which takes a GPU several times as long
  void* history_home;   // on the CPU, this operator's own bytes if only one thread will use them
};

// What each byte of a struct is. A member's first byte gives its kind.
enum Member : char {
  member_signed = 'i',
  member_unsigned = 'u',
  member_char = 'c',  // may be text, which need not fill its array
  member_float = 'f',
  member_double = 'd',
  member_rest = '-',
  member_padding = '.',
  member_unknown = '?',
};

// The type that a parameter of the caller's points to.
struct Pointee {
  enum Kind : u32 { bytes, integer, floating, aggregate };

  Kind kind;
  u32 size;
  char name[96];
  char members[kMostValueBytes];
};

struct FunctionFacts {
  Pointee parameters[4];
  bool has_effects;   // atomics or printing, in any of the code
  bool knows_result;  // the members of the struct that it writes
};

// Passes over the inputs, beside the algorithm's own kernels.
enum Inspection : u32 {
  inspect_functions,  // writes the FunctionFacts of each
  inspect_offsets,
  inspect_order,      // of a search's data
  inspect_replay,     // folds in sequence, until the operator fails
  inspect_suspects,   // calls the operator with an element and itself, if that equals an operand
  inspect_addresses,  // writes, for each word of an element, a value of it that may be an address
  inspect_doubts,     // judges the postponed ones
  kInspections
};

inline constexpr u32 kInspectionThreads = 128;
inline constexpr u64 kNothingFound = ~0ULL;

struct Findings {
  u64 first = kNothingFound;  // the least position that is at fault
  u32 are_out_of_order = 0;   // segments
  Values<2 * kMostValueBytes> values;
};

// Positions begin, begin + step and so on, below end.
struct InspectionArgs {
  u64 begin;
  u64 end;
  u64 step;
  u64 count;  // of all positions
  Findings* found;
  void* data;  // what the pass writes, or an initial value; may be null
  Values<2 * kMostValueBytes> operands;
};

}  // namespace cccl_rt
