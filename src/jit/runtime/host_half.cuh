// <cuda_fp16.h> and <cuda_bf16.h> for a host that has no CUDA toolkit: scalars only.
#pragma once

#include "device/values.cuh"

namespace cccl_rt {

// Computing in float and rounding once more gives the correctly rounded result.
template <class Bits>
struct ShortFloat {
  Bits value;

  ShortFloat() = default;
  template <class T>
  requires(!__is_class(T)) ShortFloat(T x) : value(convert<Bits>(static_cast<double>(x))) {}
  operator float() const { return widen(value); }

#define CCCL_RT_ARITHMETIC(op)                                                               \
  friend ShortFloat operator op(ShortFloat a, ShortFloat b) { return float{a} op float{b}; } \
  ShortFloat& operator op##=(ShortFloat b) { return *this = *this op b; }
  CCCL_RT_ARITHMETIC(+)
  CCCL_RT_ARITHMETIC(-)
  CCCL_RT_ARITHMETIC(*)
  CCCL_RT_ARITHMETIC(/)
  ShortFloat operator-() const { return -float{*this}; }

  friend ShortFloat __hadd(ShortFloat a, ShortFloat b) { return a + b; }
  friend ShortFloat __hsub(ShortFloat a, ShortFloat b) { return a - b; }
  friend ShortFloat __hmul(ShortFloat a, ShortFloat b) { return a * b; }
  friend ShortFloat __hdiv(ShortFloat a, ShortFloat b) { return a / b; }
  friend ShortFloat __hneg(ShortFloat a) { return -a; }
  friend ShortFloat __habs(ShortFloat a) { return __builtin_fabsf(a); }
  friend ShortFloat __hmin(ShortFloat a, ShortFloat b) { return __builtin_fminf(a, b); }
  friend ShortFloat __hmax(ShortFloat a, ShortFloat b) { return __builtin_fmaxf(a, b); }
  friend bool __heq(ShortFloat a, ShortFloat b) { return a == b; }
  friend bool __hne(ShortFloat a, ShortFloat b) { return a < b || a > b; }
  friend bool __hlt(ShortFloat a, ShortFloat b) { return a < b; }
  friend bool __hle(ShortFloat a, ShortFloat b) { return a <= b; }
  friend bool __hgt(ShortFloat a, ShortFloat b) { return a > b; }
  friend bool __hge(ShortFloat a, ShortFloat b) { return a >= b; }
  friend bool __hisnan(ShortFloat a) { return a != a; }
};

}  // namespace cccl_rt

// As the toolkit's headers define.
#define __CUDA_FP16_TYPES_EXIST__
#define __CUDA_BF16_TYPES_EXIST__

using __half = cccl_rt::ShortFloat<cccl_rt::f16>;
using __nv_bfloat16 = cccl_rt::ShortFloat<cccl_rt::bf16>;
using half = __half;
using nv_bfloat16 = __nv_bfloat16;

inline float __half2float(__half x) { return x; }
inline __half __float2half(float x) { return x; }
inline __half __float2half_rn(float x) { return x; }
inline __half __double2half(double x) { return x; }
inline float __bfloat162float(__nv_bfloat16 x) { return x; }
inline __nv_bfloat16 __float2bfloat16(float x) { return x; }
inline __nv_bfloat16 __float2bfloat16_rn(float x) { return x; }
inline __nv_bfloat16 __double2bfloat16(double x) { return x; }
