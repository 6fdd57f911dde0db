// Stable sort of keys, or of keys and items.
#pragma once

#include "lifecycle/algorithm.hpp"
#include "model/sorts.hpp"

namespace cccl_c::merge_sort {

extern const Algorithm algorithm;

size_t cpu_storage(const Spec& spec, const Call& call);
void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::merge_sort
