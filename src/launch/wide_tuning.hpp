// Which elements are wide, and the tuning of the kernels that fold them (device/wide/lanes.cuh). It
// is the same on all architectures, since it decides the order of operations.
#pragma once

#include <algorithm>
#include <bit>

#include "device/wide/args.cuh"
#include "launch/backend.hpp"

namespace cccl_c {

// Such an element takes too many shuffles, registers or bytes of stack to be passed by value.
inline bool is_wide(const Type& type, uint64_t widest_by_value = kWidestByValue) {
  return type.size > widest_by_value || type.size / type.alignment > 32;
}

// The most that a row of a Stage (device/wide/stage.cuh) adds to its elements.
inline uint64_t row_padding(uint64_t alignment) { return 2 * std::max<uint64_t>(alignment, 16); }

// The most lanes whose rows fit in a block's shared memory, as a power of two.
uint64_t lanes_for(uint64_t row_bytes);

struct WideTuning {
  uint64_t tag = 0;
  uint64_t lanes;        // that work
  uint64_t items;        // that a lane loads at once
  uint64_t busy_lanes;   // a lane's stretch stays short until there would be more than this
  uint64_t longest_run;  // of a lane, in a chunk
  uint64_t round;        // elements for a lane before the lanes of a fold meet, or 0 for all

  static WideTuning of(const Spec& spec, const Iterator& in, const Type& operand, bool scans);
  [[nodiscard]] std::vector<Constant> constants(const Spec& spec, const Type& operand) const;

  [[nodiscard]] bool is_valid() const {
    return within(lanes, 32) && lanes > 1 && std::has_single_bit(lanes) && within(items, 255) &&
           within(busy_lanes, INT32_MAX) && within(longest_run, 1 << 16) && longest_run >= 8 &&
           round <= longest_run;
  }
};

}  // namespace cccl_c
