// Reduce: folds the input, after an initial value, into one element.
#pragma once

#include "lifecycle/algorithm.hpp"
#include "model/folds.hpp"

namespace cccl_c::reduce {

using folds::kIn, folds::kOut;

extern const Algorithm algorithm;

size_t cpu_storage(const Spec& spec, const Call& call);
void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::reduce
