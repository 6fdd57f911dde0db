// Stands in for the kernels in a probe, whose assembly shows which sites each function can reach
// and whether it can return. jit/probe/listing.cpp reads the comments that this leaves there.
#pragma once

#include "device/report.cuh"

#ifdef __CUDACC__
#define CCCL_RT_ENTRY extern "C" __global__
#else
#define CCCL_RT_ENTRY extern "C" __attribute__((flatten))
#endif

namespace cccl_rt {

CCCL_RT_INLINE void mark_return() { asm volatile("/* cccl_rt_returns */"); }

CCCL_RT_INLINE void fail(u32 what, const char* file, u32 line, const char* message, u64 first,
                         u64 second) {
#ifdef __CUDACC__
  asm volatile("/* cccl_rt_site %0 | %1 | %2 | %3 | %4 | %5 */ exit;" ::"r"(what), "l"(file),
               "r"(line), "l"(message), "l"(first), "l"(second));
#else
  asm volatile("/* cccl_rt_site %0 | %1 | %2 | %3 | %4 | %5 */" ::"ir"(what), "ir"(file),
               "ir"(line), "ir"(message), "ir"(first), "ir"(second));
#endif
  __builtin_unreachable();
}

}  // namespace cccl_rt
