// Unique by key: keeps the first key of each run of equal keys, with its value.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::unique_by_key {

enum : Slot { kKeysIn, kValuesIn, kKeysOut, kValuesOut, kCountOut };

extern const Algorithm algorithm;
extern const Algorithm keys_only;  // its values are absent

void run_on_cpu(const cpu::Code& code, const Call& call);

// cccl_unique.
void run_in_one_call(const void* in, void* out, uint64_t n, cccl_type_enum type,
                     uint64_t* num_unique, cccl_stream_t stream);

}  // namespace cccl_c::unique_by_key
