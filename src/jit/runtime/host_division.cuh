// What the host compiler's checks of integer division call, in place of the sanitizer's library.
// Being hidden, these also win over a sanitizer that the process has loaded.
#pragma once

#include "jit/runtime/division_fault.cuh"

// Loading supplies it. Compilers take their checks not to throw, so it ends the task by a jump.
extern "C" __attribute__((noreturn, weak, visibility("default"))) void cccl_rt_fail_division(
    cccl_rt::DivisionFault fault, const char* file, unsigned line) noexcept;

namespace cccl_rt {

// As GCC and Clang both lay it out.
struct DivisionSite {
  struct Type {
    u16 kind;
    u16 width_and_sign;  // twice the logarithm of the bits, plus 1 if signed
  };
  const char* file;
  u32 line;
  u32 column;
  const Type* type;
};

#ifdef __clang__
using CheckedValue = __UINTPTR_TYPE__;
#else
using CheckedValue = void*;
#endif

// A probe leaves these undefined, so that each DivisionSite stays in its listing.
#ifndef CCCL_RT_PROBE
extern "C" __attribute__((noreturn, used)) void __ubsan_handle_divrem_overflow_abort(
    void* data, CheckedValue, CheckedValue divisor) {
  const auto& site = *static_cast<const DivisionSite*>(data);
  // It is 0 or -1, and comes by address if it is wider than one.
  const bool by_address = 1U << (site.type->width_and_sign >> 1) > 8 * sizeof divisor;
  const bool by_zero = by_address ? *reinterpret_cast<const char*>(divisor) == 0 : !divisor;
  cccl_rt_fail_division(by_zero ? DivisionFault::by_zero : DivisionFault::overflow, site.file,
                        site.line);
}

extern "C" __attribute__((noreturn, used)) void __ubsan_handle_divrem_overflow(
    void* data, CheckedValue dividend, CheckedValue divisor) {
  __ubsan_handle_divrem_overflow_abort(data, dividend, divisor);
}
#endif

// The flag that checks INT_MIN / -1 also checks these in Clang 19, despite -fwrapv. Once empty
// handlers are inlined, plain wrapping arithmetic is left.
#define CCCL_RT_WRAP(handler, ...) \
  extern "C" CCCL_RT_INLINE __attribute__((used)) void handler(void*, __VA_ARGS__) {}
CCCL_RT_WRAP(__ubsan_handle_add_overflow, CheckedValue, CheckedValue)
CCCL_RT_WRAP(__ubsan_handle_sub_overflow, CheckedValue, CheckedValue)
CCCL_RT_WRAP(__ubsan_handle_mul_overflow, CheckedValue, CheckedValue)
CCCL_RT_WRAP(__ubsan_handle_negate_overflow, CheckedValue)

}  // namespace cccl_rt
