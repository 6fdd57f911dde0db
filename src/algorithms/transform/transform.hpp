// The transforms: each output element is a function of the inputs at its position.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::transform {

extern const Algorithm unary;
extern const Algorithm binary;

void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::transform
