// Stable sort of keys, or of keys and items.
#pragma once

#include "lifecycle/algorithm.hpp"
#include "model/sorts.hpp"

namespace cccl_c::merge_sort {

extern const Algorithm algorithm;

size_t cpu_storage(const Spec& spec, const Call& call);
void run_on_cpu(const cpu::Code& code, const Call& call);

// cccl_merge_sort.
void sort_in_one_call(void* keys, cccl_type_enum key_type, void* values, size_t value_size,
                      uint64_t n, cccl_op_kind_t order, cccl_stream_t stream);

}  // namespace cccl_c::merge_sort
