// Segmented scans. Call::init is null if there is none.
#pragma once

#include "lifecycle/algorithm.hpp"
#include "model/folds.hpp"

namespace cccl_c::segmented_scan {

using folds::kEnds, folds::kIn, folds::kOut, folds::kStarts;
enum : uint64_t { kExclusive, kInclusive };  // Call::options

extern const Algorithm by_offsets;
extern const Algorithm equal;

void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::segmented_scan
