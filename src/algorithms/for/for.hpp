// For: calls an operator once on each element.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::for_each {

extern const Algorithm algorithm;

void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::for_each
