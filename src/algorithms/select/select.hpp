// Select: keeps the elements for which a predicate holds, or whose flag is set, in order.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::selection {

extern const Algorithm by_predicate;
extern const Algorithm by_flags;

void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::selection
