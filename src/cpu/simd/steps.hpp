// Built-in steps in vector instructions that are chosen at run time. No result depends on the
// choice.
#pragma once

#include <cccl/c/types.h>

#include <cstdint>

#include "cpu/steps.cuh"

namespace cccl_c::cpu::simd {

// Numbers the bit patterns of a 4- or 8-byte key in the order that they are sorted in:
//   rank = (bits ^ flip ^ (top bit is set ? flip_negative : 0)) + offset
struct Ranking {
  uint64_t flip = 0;
  uint64_t flip_negative = 0;  // without the top bit
  uint64_t offset = 0;
};

// From `first` to `last`, inclusive.
struct Ranks {
  uint64_t first;
  uint64_t last;
};

struct SortSteps {
  uint64_t (*count)(const void* keys, uint64_t n, const Ranking& ranking, Ranks ranks);
  // Copies the keys that have these ranks to the front of `to`, in order, and the others to the end
  // of its `room`. Gives the number of the former. It may write any of the n places at either end.
  uint64_t (*partition)(const void* keys, uint64_t n, const Ranking& ranking, Ranks ranks, void* to,
                        uint64_t room);
  // Sorts each line in place. The width is 1.
  void (*sort)(void* keys, cccl_rt::host::Lines lines, const Ranking& ranking);
};

struct Steps {
  // Replaces those of the portable steps that it has a faster form of.
  void (*improve_fold)(cccl_op_kind_t kind, cccl_type_enum type, cccl_rt::host::FoldSteps& steps,
                       cccl_rt::host::SegmentSteps& segment_steps);
  SortSteps sort32;
  SortSteps sort64;
};

// Each is null unless the library was built with it.
extern const Steps* const kAvx512;
extern const Steps* const kAvx2;
extern const Steps* const kNeon;

// The widest that this CPU runs and CCCL_C_SIMD allows, or null.
const Steps* chosen_steps();

}  // namespace cccl_c::cpu::simd
