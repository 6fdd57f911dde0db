// Built-in operators and orderings, and adaptors for the caller's, for both targets.
#pragma once

#include "device/values.cuh"

namespace cccl_rt {

enum class Builtin {
  plus,
  multiplies,
  logical_and,
  logical_or,
  bit_and,
  bit_or,
  bit_xor,
  minimum,
  maximum,
  equal_to,  // these two on Bool only
  not_equal_to
};

// Integers wrap around. A NaN wins minimum and maximum, which keeps them associative.
template <Builtin kind, class T>
struct BuiltinOp {
  static constexpr bool selects = kind == Builtin::minimum || kind == Builtin::maximum;
  // Of -0 and +0, or of two NaNs, the left one is selected.
  static constexpr bool commutes = !(selects && is_float<T>);

  CCCL_RT_INLINE T operator()(T left, T right) const {
    const auto a = widen(left);
    const auto b = widen(right);
    if constexpr (selects) {
      const bool keeps_left = kind == Builtin::minimum ? a <= b : a >= b;
      return keeps_left || a != a ? left : right;
    } else if constexpr (kind == Builtin::logical_and) {
      return convert<T>(static_cast<u8>((a != 0) & (b != 0)));
    } else if constexpr (kind == Builtin::logical_or) {
      return convert<T>(static_cast<u8>((a != 0) | (b != 0)));
    } else if constexpr (kind == Builtin::equal_to || kind == Builtin::not_equal_to) {
      return convert<T>(static_cast<u8>((a == b) == (kind == Builtin::equal_to)));
    } else if constexpr (is_float<T>) {
      return convert<T>(kind == Builtin::plus ? a + b : a * b);
    } else {
      using Bits = Either<sizeof(T) == 8, u64, u32>;
      const auto x = static_cast<Bits>(a);
      const auto y = static_cast<Bits>(b);
      return convert<T>(kind == Builtin::plus         ? x + y
                        : kind == Builtin::multiplies ? x * y
                        : kind == Builtin::bit_and    ? x & y
                        : kind == Builtin::bit_or     ? x | y
                                                      : x ^ y);
    }
  }
};

// Puts NaN last in both directions, and takes -0 for +0.
template <class T, bool descending>
struct BuiltinOrder {
  using Bits = Word<sizeof(T)>;

  CCCL_RT_INLINE bool operator()(T left, T right) const {
    const auto a = widen(left);
    const auto b = widen(right);
    return !(descending ? a <= b : a >= b) && a == a;
  }

  // An unsigned number that orders and ties exactly as the key does, for radix sorts.
  static CCCL_RT_INLINE Bits radix(T key) {
    constexpr auto sign = static_cast<Bits>(Bits{1} << (8 * sizeof(T) - 1));
    constexpr auto flip = static_cast<Bits>(descending ? ~0ULL : 0);
    auto bits = bit_cast<Bits>(key);
    if constexpr (is_float<T>) {
      if (widen(key) != widen(key)) return static_cast<Bits>(~0ULL);
      // Negating the magnitude sends -0 to the same place as +0.
      bits = (bits & sign) != 0 ? static_cast<Bits>(-bits) : bits | sign;
    } else if constexpr (is_signed_integer<T>) {
      bits ^= sign;
    } else if constexpr (same<T, Bool>) {
      bits = bits != 0;
    }
    return bits ^ flip;
  }

  // A key that none goes after.
  static CCCL_RT_INLINE T last() {
    constexpr u64 sign = is_signed_integer<T> ? 1ULL << (8 * sizeof(T) - 1) : 0;
    return bit_cast<T>(static_cast<Bits>(descending && !is_float<T> ? sign : ~sign));
  }
};

// `Function::call` is the caller's function. Kernels call it in dozens of places, so one that
// `is_large` is compiled once, out of line.
template <class Function, class State, class T, class Result>
struct CustomCall {
  static constexpr bool commutes = false;
  State state;

  // Small operands are copied, which costs nothing and keeps them from harm.
  using Argument = Either<(sizeof(T) <= 64 && !is_rolled<T>), T, const T&>;

  CCCL_RT_INLINE Result operator()(Argument left, Argument right) {
    State* const address = same<State, Empty> ? nullptr : &state;
    Result result;
    if constexpr (is_rolled<Result>) {
      call_out_of_line(address, left, right, &result);
    } else if constexpr (Function::is_large) {
      result = call_in_registers(address, left, right);
    } else {
      call(address, left, right, &result);
    }
    return result;
  }

  static CCCL_RT_INLINE void call(State* state, const T& left, const T& right, Result* result) {
    if constexpr (same<State, Empty>) {
      Function::call(const_cast<T*>(&left), const_cast<T*>(&right), result);
    } else {
      Function::call(state, const_cast<T*>(&left), const_cast<T*>(&right), result);
    }
  }

  static CCCL_RT_OUTLINE void call_out_of_line(State* state, const T& left, const T& right,
                                               Result* result) {
    call(state, left, right, result);
  }

  static CCCL_RT_OUTLINE Result call_in_registers(State* state, Argument left, Argument right) {
    Result result;
    call(state, left, right, &result);
    return result;
  }
};

template <class Function, class State, class T>
using CustomOp = CustomCall<Function, State, T, T>;

template <class Function, class State, class T>
struct CustomOrder {
  // The answer is one byte. The rest is room for a function that stores it as an int.
  struct alignas(8) Answer {
    u8 bytes[8];
  };
  CustomCall<Function, State, T, Answer> call;

  CCCL_RT_INLINE bool operator()(const T& left, const T& right) {
    return call(left, right).bytes[0] != 0;
  }
};

}  // namespace cccl_rt
