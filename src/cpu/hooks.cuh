// What the caller's functions, in a compiled unit, ask of the library. The unit's entry point
// defines these, and a probe leaves them undefined.
#pragma once

#include "device/base.cuh"

namespace cccl_rt {

// Calls the host function at this place among the build's functions.
void call_host(u32 index, void* const* arguments);
// Follows each call of a function that might be slow, and throws if the run must stop.
CCCL_RT_INLINE void count_call();

}  // namespace cccl_rt
