// For kernels that could trap or overflow their stack, either of which would kill the context.
// jit/probe/guards.cpp adds the calls of these functions to the PTX.
#pragma once

#include "device/report.cuh"

#define CCCL_RT_GUARDED

namespace cccl_rt {

// The stack grows downwards, and has the same addresses in every thread.
__shared__ volatile int stack_floor;

CCCL_RT_INLINE int stack_pointer() {
  int address;
  asm volatile("stacksave.u32 %0;" : "=r"(address));
  return address;
}

// At the start of a kernel: its calls may take this much.
CCCL_RT_INLINE void allow_stack(u32 bytes) { stack_floor = stack_pointer() - bytes; }

// `more` is what an alloca is about to take.
extern "C" CCCL_RT_OUTLINE void cccl_rt_check_stack(u64 more) {
  const int room = stack_pointer() - stack_floor;
  if (room < 0 || more > static_cast<u64>(room)) {
    fail(describe(Fault::stack), nullptr, 0,
         more == 0 ? "its recursion is too deep" : "its alloca is too large", 0, 0);
  }
}

extern "C" CCCL_RT_OUTLINE void cccl_rt_trap() {
  fail(describe(Fault::trap), nullptr, 0,
       "it called __trap, or a standard function in LTO-IR did so in place of a throw", 0, 0);
}

// Never launched. It keeps the two in the PTX.
extern "C" __global__ void cccl_rt_keep_guards(u64 more) {
  cccl_rt_check_stack(more);
  cccl_rt_trap();
}

}  // namespace cccl_rt
