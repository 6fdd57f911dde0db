// Basics for code that is compiled for both targets and includes no other header.
#pragma once

#ifdef __CUDACC__
#define CCCL_RT_INLINE __device__ __forceinline__
#define CCCL_RT_OUTLINE __device__ __noinline__
#else
#define CCCL_RT_INLINE inline __attribute__((always_inline))
#define CCCL_RT_OUTLINE __attribute__((noinline))
#endif

namespace cccl_rt {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

template <class A, class B>
inline constexpr bool same = false;
template <class A>
inline constexpr bool same<A, A> = true;

template <bool condition, class A, class B>
struct Choose {
  using type = A;
};
template <class A, class B>
struct Choose<false, A, B> {
  using type = B;
};
template <bool condition, class A, class B>
using Either = typename Choose<condition, A, B>::type;

// The unsigned integer of `size` bytes, or u64 for more than 8.
template <u64 size>
using Word = Either<size == 1, u8, Either<size == 2, u16, Either<size == 4, u32, u64>>>;

CCCL_RT_INLINE void copy_bytes(void* to, const void* from, u64 size) {
#ifdef __CUDACC__
  memcpy(to, from, size);
#else
  __builtin_memcpy(to, from, size);
#endif
}

template <class To, class From>
CCCL_RT_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  copy_bytes(&to, &from, sizeof to);
  return to;
}

// A truth value is one byte. The rest is room for a function that stores it as an int.
struct alignas(8) Answer {
  u8 at[8];

  // Byte by byte, since GCC does not vectorize a loop that writes a byte and reads a word.
  CCCL_RT_INLINE bool is_true() const {
    return (at[0] | at[1] | at[2] | at[3] | at[4] | at[5] | at[6] | at[7]) != 0;
  }
};

template <class T>
CCCL_RT_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
CCCL_RT_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T>
CCCL_RT_INLINE void exchange(T& a, T& b) {
  const T old = a;
  a = b;
  b = old;
}
template <class T>
CCCL_RT_INLINE constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

}  // namespace cccl_rt
