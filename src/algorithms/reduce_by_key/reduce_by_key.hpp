// Reduce by key: the first key of each run of equal keys, and the fold of its values.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::reduce_by_key {

enum : Slot { kKeysIn, kValuesIn, kKeysOut, kValuesOut, kCountOut };
enum : Slot { kEquality, kReduction };

extern const Algorithm algorithm;

void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::reduce_by_key
