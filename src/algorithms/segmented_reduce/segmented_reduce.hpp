// Segmented reduce: one result for each segment. Call::init is null if there is none.
#pragma once

#include "lifecycle/algorithm.hpp"
#include "model/folds.hpp"

namespace cccl_c::segmented_reduce {

using folds::kEnds, folds::kIn, folds::kOut, folds::kStarts;

extern const Algorithm by_offsets;
extern const Algorithm equal;

size_t cpu_storage(const Spec& spec, const Call& call);
void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::segmented_reduce
