// Element types and the conversions between them, which give the same bits on both targets.
#pragma once

#include "device/base.cuh"

namespace cccl_rt {

// Bytes of the caller's. Its words are as wide as its alignment allows.
template <u64 size, u64 alignment, bool rolled = false>
struct alignas(alignment) Blob {
  Word<alignment> words[size / sizeof(Word<alignment>)];
};

#ifdef __CUDACC__
// Copied by a loop. Left to itself, the compiler spends minutes giving each word a register.
template <u64 size, u64 alignment>
struct alignas(alignment) Blob<size, alignment, true> {
  Word<alignment> words[size / sizeof(Word<alignment>)];

  Blob() = default;
  CCCL_RT_INLINE Blob(const Blob& other) { *this = other; }
  CCCL_RT_INLINE void operator=(const Blob& other) {
#pragma unroll 1
    for (u32 i = 0; i < sizeof words / sizeof *words; ++i) words[i] = other.words[i];
  }
};

// One of the caller's structs. Above 128 bytes the loop also avoids a bug in NVRTC 13.0, which can
// lose a conditional change to a plain copy of such a kernel parameter, or of a __grid_constant__.
template <u64 size, u64 alignment>
using Struct = Blob<size, alignment, (size > 128 || size / sizeof(Word<alignment>) > 32)>;
#else
template <u64 size, u64 alignment>
using Struct = Blob<size, alignment>;
#endif

struct Empty {};

// Any byte but 0 is true, which C++'s bool does not allow.
struct Bool {
  u8 bits;
};
struct f16 {
  u16 bits;
};
struct bf16 {
  u16 bits;
};

template <class T>
inline constexpr bool is_short_float = same<T, f16> || same<T, bf16>;
template <class T>
inline constexpr bool is_float = same<T, float> || same<T, double> || is_short_float<T>;
template <class T>
inline constexpr bool is_signed_integer =
    same<T, i8> || same<T, i16> || same<T, i32> || same<T, i64>;
template <class T>
inline constexpr bool is_blob = false;
template <u64 size, u64 alignment, bool rolled>
inline constexpr bool is_blob<Blob<size, alignment, rolled>> = true;
template <class T>
inline constexpr bool is_rolled = false;
template <u64 size, u64 alignment>
inline constexpr bool is_rolled<Blob<size, alignment, true>> = true;

// The value as a type that C++ can compute with.
template <class T>
CCCL_RT_INLINE T widen(T x) {
  return x;
}
CCCL_RT_INLINE bool widen(Bool x) { return x.bits != 0; }
CCCL_RT_INLINE float widen(bf16 x) { return bit_cast<float>(u32{x.bits} << 16); }
CCCL_RT_INLINE float widen(f16 x) {
#ifdef __CUDA_ARCH__
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
#else
  const u32 magnitude = x.bits & 0x7FFFU;
  const u32 wide = magnitude >= 0x7C00   ? magnitude << 13 | 0x7F800000
                   : magnitude >= 0x0400 ? (magnitude << 13) + 0x38000000
                                         : bit_cast<u32>(static_cast<float>(magnitude) * 0x1p-24F);
  return bit_cast<float>(wide | (x.bits & 0x8000U) << 16);
#endif
}

// Drops the low bits of `bits`, rounding to nearest and ties to even.
CCCL_RT_INLINE u16 round_off(u32 bits, int dropped) {
  return static_cast<u16>((bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped);
}

template <class To>
CCCL_RT_INLINE To to_short_float(float x) {
  if constexpr (same<To, bf16>) {
    return {x != x ? u16{0x7FFF} : round_off(bit_cast<u32>(x), 16)};
  } else {
#ifdef __CUDA_ARCH__
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return {bits};
#else
    if (x != x) return {0x7FFF};
    const u32 magnitude = bit_cast<u32>(x) & 0x7FFFFFFF;
    // Adding 0.5 lines a subnormal's bits up at the bottom, rounded by the hardware.
    const u32 bits = magnitude >= 0x47800000   ? 0x7C00
                     : magnitude >= 0x38800000 ? round_off(magnitude - 0x38000000, 13)
                                               : bit_cast<u32>(bit_cast<float>(magnitude) + 0.5F);
    return {static_cast<u16>(bits | (bit_cast<u32>(x) >> 16 & 0x8000))};
#endif
  }
}

// Rounds to odd, so that rounding again to a short float equals rounding once.
CCCL_RT_INLINE float round_to_odd(double x) {
  const auto near = static_cast<float>(x);
  if (near == x || x != x) return near;
  const bool overshot = x > 0 ? near > x : near < x;
  return bit_cast<float>((bit_cast<u32>(near) - static_cast<u32>(overshot)) | 1);
}

#ifdef __CUDACC__
// Between structs of one size.
template <class To, class From>
CCCL_RT_INLINE void copy_rolled(To& to, const From& from) {
  using W = Word<smaller(alignof(To), alignof(From))>;
#pragma unroll 1
  for (u32 i = 0; i < sizeof to / sizeof(W); ++i) {
    reinterpret_cast<W*>(&to)[i] = reinterpret_cast<const W*>(&from)[i];
  }
}
#endif

// As a C cast, except that floats saturate into integers and NaN becomes 0, where C is undefined.
template <class To, class From>
CCCL_RT_INLINE To convert(const From& from) {
  if constexpr (same<To, From>) {
    return from;
  } else if constexpr (is_blob<To> && !is_blob<From>) {  // debug mode's 128-bit sums
    const auto low = convert<u64>(convert<Either<is_float<From>, i64, From>>(from));
    return {{low, !same<From, u64> && static_cast<i64>(low) < 0 ? ~0ULL : 0}};
#ifdef __CUDACC__
  } else if constexpr (is_rolled<To> || is_rolled<From>) {
    To to;
    copy_rolled(to, from);
    return to;
#endif
  } else if constexpr (is_blob<To>) {
    return bit_cast<To>(from);
  } else if constexpr (same<To, Bool>) {
    return {widen(from) != 0};
  } else if constexpr (is_short_float<To>) {
    if constexpr (sizeof(From) <= 2 || same<From, float>) {
      return to_short_float<To>(static_cast<float>(widen(from)));
    } else {
      return to_short_float<To>(round_to_odd(static_cast<double>(from)));
    }
  } else if constexpr (is_float<From> && !is_float<To>) {
    constexpr auto high = static_cast<To>(~0ULL >> (64 - 8 * sizeof(To) + is_signed_integer<To>));
    constexpr auto low = static_cast<To>(~high);
    const auto x = widen(from);
    if (x != x) return 0;
    return x >= static_cast<decltype(x)>(high)  ? high
           : x <= static_cast<decltype(x)>(low) ? low
                                                : static_cast<To>(x);
  } else {
    return static_cast<To>(widen(from));
  }
}

}  // namespace cccl_rt
