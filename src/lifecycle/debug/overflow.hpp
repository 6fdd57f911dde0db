// Finds results that do not fit their type, by running the same algorithm in a wider one first. A
// partial sum that wraps on the way to a result that fits is thus no fault.
#pragma once

#include "lifecycle/debug/target.hpp"

namespace cccl_c::debug {

// The segment that holds an element, for a call with offsets.
using FindSegment = std::function<std::optional<uint64_t>(uint64_t)>;

// Of a built-in sum or product of signed integers.
void check_sums(const Target& target, const Program& program, const Call& call,
                const FindSegment& find_segment);

// Of 32 bits.
void check_counters(const Target& target, const Program& program, Call call);

}  // namespace cccl_c::debug
