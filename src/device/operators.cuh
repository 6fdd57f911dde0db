// Built-in operators and orderings, and adaptors for the caller's, for both targets.
#pragma once

#include "device/values.cuh"

namespace cccl_rt {

// The kinds of cccl_op_kind_t.
enum class Builtin {
  plus,
  minus,
  multiplies,
  divides,
  modulus,
  equal_to,  // from here to logical_not, the result is a truth value
  not_equal_to,
  greater,
  less,
  greater_equal,
  less_equal,
  logical_and,
  logical_or,
  logical_not,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  identity,
  negate,
  minimum,
  maximum
};

// A built-in kind as in C++, but with no undefined cases.
// Integers wrap around. A NaN wins minimum and maximum, which keeps them associative. An integer
// divided by zero stays as it is, for the caller to report.
template <Builtin kind, class T>
struct BuiltinFunction {
  static constexpr bool gives_truth = kind >= Builtin::equal_to && kind <= Builtin::logical_not;
  static constexpr bool selects = kind == Builtin::minimum || kind == Builtin::maximum;
  static constexpr bool divides_integers =
      (kind == Builtin::divides || kind == Builtin::modulus) && !is_float<T>;
  static constexpr bool can_fail = false;
  using Result = Either<gives_truth, Bool, T>;
  using Bits = Either<sizeof(T) == 8, u64, u32>;

  CCCL_RT_INLINE Result operator()(T value) const {
    if constexpr (kind == Builtin::identity) {
      return value;
    } else if constexpr (kind == Builtin::logical_not) {
      return {widen(value) == 0};
    } else if constexpr (is_short_float<T>) {
      return {static_cast<u16>(value.bits ^ 0x8000)};
    } else if constexpr (is_float<T>) {
      return -value;
    } else if constexpr (same<T, Bool>) {
      return {kind == Builtin::bit_not || widen(value)};  // as ints, ~0 and ~1 are both true
    } else if constexpr (kind == Builtin::negate) {
      return static_cast<T>(-static_cast<Word<sizeof(T)>>(value));
    } else {
      return static_cast<T>(~value);
    }
  }

  CCCL_RT_INLINE Result operator()(T left, T right) const {
    const auto a = widen(left);
    const auto b = widen(right);
    if constexpr (selects) {
      const bool keeps_left = kind == Builtin::minimum ? a <= b : a >= b;
      return keeps_left || a != a ? left : right;
    } else if constexpr (gives_truth) {
      return {static_cast<u8>(kind == Builtin::equal_to        ? a == b
                              : kind == Builtin::not_equal_to  ? a != b
                              : kind == Builtin::greater       ? a > b
                              : kind == Builtin::less          ? a < b
                              : kind == Builtin::greater_equal ? a >= b
                              : kind == Builtin::less_equal    ? a <= b
                              : kind == Builtin::logical_and   ? (a != 0) & (b != 0)
                                                               : (a != 0) | (b != 0))};
    } else if constexpr (is_float<T>) {
      return convert<T>(kind == Builtin::plus         ? a + b
                        : kind == Builtin::minus      ? a - b
                        : kind == Builtin::multiplies ? a * b
                                                      : a / b);
    } else if constexpr (divides_integers) {
      if (b == 0) return left;
      if constexpr (is_signed_integer<T>) {
        if (b == -1) return convert<T>(kind == Builtin::divides ? 0 - static_cast<Bits>(a) : 0);
      }
      return convert<T>(kind == Builtin::divides ? a / b : a % b);
    } else {
      const auto x = static_cast<Bits>(a);
      const auto y = static_cast<Bits>(b);
      return convert<T>(kind == Builtin::plus         ? x + y
                        : kind == Builtin::minus      ? x - y
                        : kind == Builtin::multiplies ? x * y
                        : kind == Builtin::bit_and    ? x & y
                        : kind == Builtin::bit_or     ? x | y
                                                      : x ^ y);
    }
  }
};

// An associative kind, whose result has the operands' type.
template <Builtin kind, class T>
struct BuiltinFold {
  // Of -0 and +0, or of two NaNs, the left one is selected.
  static constexpr bool commutes = !(BuiltinFunction<kind, T>::selects && is_float<T>);
  static constexpr bool can_fail = false;

  CCCL_RT_INLINE T operator()(T left, T right) const {
    return convert<T>(BuiltinFunction<kind, T>{}(left, right));
  }
};

// Any kind, with its result taken as a truth value.
template <Builtin kind, class T>
struct BuiltinTest {
  static constexpr bool divides_integers = BuiltinFunction<kind, T>::divides_integers;
  static constexpr bool can_fail = false;

  template <class... Operands>
  CCCL_RT_INLINE bool operator()(Operands... operands) const {
    return widen(BuiltinFunction<kind, T>{}(operands...)) != 0;
  }
};

// Puts NaN last in both directions, and takes -0 for +0.
template <class T, bool descending>
struct BuiltinOrder {
  static constexpr bool divides_integers = false;
  static constexpr bool can_fail = false;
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

// Orders keys by their images: unsigned numbers that tie -0 with +0, and otherwise follow a key's
// sign and bits. With a window, only the bits in `mask` count.
template <class T, bool descending, bool has_window = true>
struct ImageOrder {
  static constexpr bool can_fail = false;
  using Bits = Word<sizeof(T)>;
  static constexpr auto kSign = static_cast<Bits>(Bits{1} << (8 * sizeof(T) - 1));
  Bits mask;

  CCCL_RT_INLINE bool operator()(T left, T right) const {
    if constexpr (has_window) return (radix(left) & mask) < (radix(right) & mask);
    if constexpr (is_float<T>) {
      // Images order as numbers do, so only a NaN needs them.
      const auto a = widen(left);
      const auto b = widen(right);
      if (a != a || b != b) return radix(left) < radix(right);
    }
    return descending ? widen(left) > widen(right) : widen(left) < widen(right);
  }

  // The image, inverted for a descending order.
  static CCCL_RT_INLINE Bits radix(T key) {
    if constexpr (is_float<T>) {
      const auto bits = bit_cast<Bits>(key);
      const auto image = static_cast<Bits>(bits > kSign ? ~bits : bits | kSign);
      return static_cast<Bits>(descending ? ~image : image);
    } else {
      return BuiltinOrder<T, descending>::radix(key);
    }
  }

  // A key that none goes after, whatever the mask.
  static CCCL_RT_INLINE T last() {
    if constexpr (is_float<T>) return bit_cast<T>(static_cast<Bits>(descending ? ~0ULL : ~kSign));
    return BuiltinOrder<T, descending>::last();
  }
};

// Calls `Function::call`, the caller's function, with its state first if it has any.
template <class Function, class State, class... Pointees>
CCCL_RT_INLINE void call_with_state(State* state, const Pointees*... pointers) {
  if constexpr (same<State, Empty>) {
    Function::call(const_cast<Pointees*>(pointers)...);
  } else {
    Function::call(state, const_cast<Pointees*>(pointers)...);
  }
}

// Small operands are copied, which costs nothing and keeps them from harm.
template <class T>
using Argument = Either<(sizeof(T) <= 64 && !is_rolled<T>), T, const T&>;

// Kernels call an operator in dozens of places, so one that `is_large` is compiled once, out of
// line.
template <class Function, class State, class Result, class... Operands>
struct CustomFunction {
  static constexpr bool commutes = false;
  static constexpr bool divides_integers = false;
  static constexpr bool can_fail = Function::can_fail;
  State state;

  CCCL_RT_INLINE Result operator()(Argument<Operands>... operands) {
    State* const address = same<State, Empty> ? nullptr : &state;
    Result result;
    if constexpr (Function::is_large) {
      result = call_in_registers(address, operands...);
    } else {
      call_with_state<Function>(address, &operands..., &result);
    }
    return result;
  }

  static CCCL_RT_OUTLINE void call_out_of_line(State* state, const Operands&... operands,
                                               Result* __restrict__ result) {
    call_with_state<Function>(state, &operands..., result);
  }

  static CCCL_RT_OUTLINE Result call_in_registers(State* state, Argument<Operands>... operands) {
    Result result;
    call_with_state<Function>(state, &operands..., &result);
    return result;
  }
};

template <class Op, class Result, class... Operands>
CCCL_RT_INLINE void call_into(Op& op, Result& result, const Operands&... operands) {
  result = op(operands...);
}

// With no copy of the result, which must not overlap an operand.
template <class Function, class State, class Result, class... Operands>
requires is_rolled<Result> CCCL_RT_INLINE void call_into(
    CustomFunction<Function, State, Result, Operands...>& op, Result& __restrict__ result,
    const Operands&... operands) {
  State* const address = same<State, Empty> ? nullptr : &op.state;
  Function::is_large ? op.call_out_of_line(address, operands..., &result)
                     : call_with_state<Function>(address, &operands..., &result);
}

template <class Function, class State, class... Operands>
struct CustomTest {
  static constexpr bool divides_integers = false;
  static constexpr bool can_fail = Function::can_fail;
  CustomFunction<Function, State, Answer, Operands...> call;

  CCCL_RT_INLINE bool operator()(const Operands&... operands) {
    return call(operands...).at[0] != 0;
  }
};

template <class Function, class State, class T>
struct CustomVisitor {
  static constexpr bool divides_integers = false;
  static constexpr bool can_fail = Function::can_fail;
  State state;

  CCCL_RT_INLINE void operator()(T* element) {
    Function::is_large ? call_out_of_line(&state, element)
                       : call_with_state<Function>(&state, element);
  }

  static CCCL_RT_OUTLINE void call_out_of_line(State* state, T* element) {
    call_with_state<Function>(state, element);
  }
};

}  // namespace cccl_rt
