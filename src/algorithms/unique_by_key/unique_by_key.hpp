// Unique by key: keeps the first key of each run of equal keys, with its value.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::unique_by_key {

enum : Slot { kKeysIn, kValuesIn, kKeysOut, kValuesOut, kCountOut };

extern const Algorithm algorithm;

void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::unique_by_key
