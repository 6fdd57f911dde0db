// What the descriptions of reductions and scans have in common.
#pragma once

#include <array>

#include "model/description.hpp"

namespace cccl_c::folds {

// Only one with offsets has the last two.
enum : Slot { kIn, kOut, kStarts, kEnds };

inline constexpr std::array<OperatorParameter, 1> kOperators{{{"op", Role::fold, kInit}}};

constexpr std::array<IteratorParameter, 2> in_and_out(Extent of_output) {
  constexpr const char* kAccumulator = "accumulator (init's type)";
  return {{{.name = "d_in", .works_as = kInit, .noun = kAccumulator},
           {.name = "d_out",
            .access = Access::write,
            .extent = of_output,
            .works_as = kInit,
            .noun = kAccumulator,
            .in_place_with = of_output != Extent::counted ? Slot{kIn} : kNoSlot}}};
}

}  // namespace cccl_c::folds
