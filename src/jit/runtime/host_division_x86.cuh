// GCC checks no division outside a function's body: in the initialiser of a global or a member, or
// in a default argument. So the assembler guards the instructions too, though it knows no line.
#pragma once

#include "jit/runtime/host_division.cuh"

#if defined(__x86_64__) && !defined(__clang__) && !defined(CCCL_RT_PROBE)

// These are jumped to, with the stack in any state.
#define CCCL_RT_LANDING(fault)                                                                 \
  extern "C" __attribute__((noreturn, used, force_align_arg_pointer)) void cccl_rt_##fault() { \
    cccl_rt_fail_division(cccl_rt::DivisionFault::fault, nullptr, 0);                          \
  }
CCCL_RT_LANDING(by_zero)
CCCL_RT_LANDING(overflow)
CCCL_RT_LANDING(trap)

// A macro hides the instruction of its name, so it removes itself for as long as it takes to emit
// that. Only the lowest value overflows when it is negated.
asm(R"(
.macro cccl_rt_guard name, size, dividend
  .macro \name\size divisor:vararg
    cmp\size $0, \divisor
    je cccl_rt_by_zero
    .ifnb \dividend
      cmp\size $-1, \divisor
      je .Lcccl_rt_check\@
      .subsection 1
      .Lcccl_rt_check\@:
      neg\size \dividend
      jo cccl_rt_overflow
      neg\size \dividend
      jmp .Lcccl_rt_divide\@
      .previous
      .Lcccl_rt_divide\@:
    .endif
    .purgem \name\size
    \name\size \divisor
    cccl_rt_guard \name, \size, \dividend
  .endm
.endm
.irp size, b, w, l, q
  cccl_rt_guard div, \size
.endr
cccl_rt_guard idiv, b, %al
cccl_rt_guard idiv, w, %ax
cccl_rt_guard idiv, l, %eax
cccl_rt_guard idiv, q, %rax
.macro ud2
  jmp cccl_rt_trap
.endm
)");

#endif
