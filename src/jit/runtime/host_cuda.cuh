// CUDA's keywords, vector types and integer intrinsics, for the host compiler.
#pragma once

#include <float.h>
#include <limits.h>
#include <stddef.h>

extern "C" void* memcpy(void*, const void*, size_t) noexcept;
extern "C" void* memset(void*, int, size_t) noexcept;

#ifdef CCCL_RT_TOOLKIT_VECTORS
#include <vector_functions.h>
#else
#define __host__
#define __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(n) __attribute__((aligned(n)))

#define CCCL_RT_VECTORS(name, T)                                     \
  struct name##1 {                                                   \
    T x;                                                             \
  };                                                                 \
  struct alignas(2 * sizeof(T)) name##2 {                            \
    T x, y;                                                          \
  };                                                                 \
  struct name##3 {                                                   \
    T x, y, z;                                                       \
  };                                                                 \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {       \
    T x, y, z, w;                                                    \
  };                                                                 \
  inline name##1 make_##name##1(T x) { return {x}; }                 \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
CCCL_RT_VECTORS(char, signed char)
CCCL_RT_VECTORS(uchar, unsigned char)
CCCL_RT_VECTORS(short, short)
CCCL_RT_VECTORS(ushort, unsigned short)
CCCL_RT_VECTORS(int, int)
CCCL_RT_VECTORS(uint, unsigned)
CCCL_RT_VECTORS(long, long)
CCCL_RT_VECTORS(ulong, unsigned long)
CCCL_RT_VECTORS(longlong, long long)
CCCL_RT_VECTORS(ulonglong, unsigned long long)
CCCL_RT_VECTORS(float, float)
CCCL_RT_VECTORS(double, double)
#endif

#undef __constant__
#define __constant__

// Templates, so that a caller's own function of the same name wins. As on the GPU, NaN loses.
template <class A, class B>
constexpr auto min(A a, B b) -> decltype(a + b) {
  using T = decltype(a + b);
  return T(b) < T(a) || a != a ? T(b) : T(a);
}
template <class A, class B>
constexpr auto max(A a, B b) -> decltype(a + b) {
  using T = decltype(a + b);
  return T(a) < T(b) || a != a ? T(b) : T(a);
}

template <class T>
T __ldg(const T* address) {
  return *address;
}
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0F0F0F0F0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F0F0F0F0F));
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline int __mulhi(int a, int b) { return 1LL * a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return 1ULL * a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return __int128_t{a} * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return __uint128_t{a} * b >> 64;
}

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return __builtin_sqrtf(x); }
inline float __fmaf_rn(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline float __saturatef(float x) { return min(max(x, 0.0F), 1.0F); }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __ddiv_rn(double a, double b) { return a / b; }
inline double __fma_rn(double a, double b, double c) { return __builtin_fma(a, b, c); }

// Macros, because the C library declares functions of these names and does not export them.
#define __expf(x) __builtin_expf(x)
#define __logf(x) __builtin_logf(x)
#define __log2f(x) __builtin_log2f(x)
#define __log10f(x) __builtin_log10f(x)
#define __powf(x, y) __builtin_powf(x, y)
#define __sinf(x) __builtin_sinf(x)
#define __cosf(x) __builtin_cosf(x)
#define __tanf(x) __builtin_tanf(x)
template <class = void>
float rsqrtf(float x) {
  return 1 / __builtin_sqrtf(x);
}
template <class T>
T rsqrt(T x) {
  return static_cast<T>(1 / __builtin_sqrt(x));
}

// Operators run on several threads here too.
template <class T, class U>
T atomicAdd(T* address, U value) {
  T old{};
  T sum = static_cast<T>(value);
  while (
      !__atomic_compare_exchange(address, &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    sum = old + static_cast<T>(value);
  }
  return old;
}
template <class T, class U>
T atomicOr(T* address, U value) {
  return __atomic_fetch_or(address, static_cast<T>(value), __ATOMIC_RELAXED);
}
template <class T, class U>
T atomicExch(T* address, U value) {
  T old;
  T fresh = static_cast<T>(value);
  __atomic_exchange(address, &fresh, &old, __ATOMIC_RELAXED);
  return old;
}
template <class T, class U, class V>
T atomicCAS(T* address, U expected, V value) {
  return __sync_val_compare_and_swap(address, static_cast<T>(expected), static_cast<T>(value));
}
