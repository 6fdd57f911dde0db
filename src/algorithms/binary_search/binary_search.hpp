// Lower and upper bounds. Spec::options is a cccl_binary_search_mode_t; a call's n counts the data,
// and its Shape::count the values.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::binary_search {

enum : Slot { kData, kValues, kOut };

extern const Algorithm algorithm;

void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::binary_search
