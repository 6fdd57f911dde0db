// Serial reduce and scan of one block.
#pragma once

#include "cpu/steps.cuh"
#include "device/operators.cuh"

namespace cccl_rt::host {

template <class Op>
inline constexpr bool is_builtin = false;
template <Builtin kind, class T>
inline constexpr bool is_builtin<BuiltinFold<kind, T>> = true;

template <class Op, class T>
struct SerialFold {
  static constexpr u64 kLanes = 64 / smaller<u64>(sizeof(T), 64);

  static CCCL_RT_INLINE T in_sequence(Op& op, const T* values, u64 count) {
    T total = values[0];
#pragma GCC unroll 4
    for (u64 i = 1; i < count; ++i) total = op(total, values[i]);
    return total;
  }

  static CCCL_RT_INLINE T in_order(Op& op, const T* values, u64 count) {
    if constexpr (is_float<T> || is_blob<T>) {  // a struct may hold floats
      T total{};
      for (u64 i = 0; i < count; i += kFoldGroup) {
        const T group = in_sequence(op, values + i, smaller(kFoldGroup, count - i));
        total = i == 0 ? group : op(total, group);
      }
      return total;
    } else {
      return in_sequence(op, values, count);
    }
  }

  // Reorders operands so that the compiler can use vectors. Needs kLanes values.
  static CCCL_RT_INLINE T in_lanes(Op& op, const T* values, u64 count) {
    T lanes[2 * kLanes];
    __builtin_memcpy(lanes, values, kLanes * sizeof(T));
    u64 i = kLanes;
    for (; i + kLanes <= count; i += kLanes) {
      fetch_ahead(values + i);
#pragma GCC unroll 4
      for (u64 lane = 0; lane < kLanes; ++lane) lanes[lane] = op(lanes[lane], values[i + lane]);
    }
    __builtin_memcpy(lanes + kLanes, values + i, (count - i) * sizeof(T));
    return in_sequence(op, lanes, kLanes + count - i);
  }

  static CCCL_RT_INLINE T total_of(Op& op, const T* values, u64 count) {
    if constexpr (is_builtin<Op>) {
      if (count >= kLanes) {
        // Of built-in operators, order shows only in which zero or which NaN is selected.
        const T total = in_lanes(op, values, count);
        if (Op::commutes || (widen(total) != 0 && widen(total) == widen(total))) return total;
      }
    }
    return in_order(op, values, count);
  }

  static void reduce(const void* state, const void* values, u64 count, void* result) {
    auto op = from_state<Op>(state);
    *static_cast<T*>(result) = total_of(op, static_cast<const T*>(values), count);
  }

  static void scan(const void* state, const void* values, u64 count, void* results) {
    auto op = from_state<Op>(state);
    const auto* in = static_cast<const T*>(values);
    auto* out = static_cast<T*>(results);
    const u64 first_group = is_float<T> ? smaller(kFoldGroup, count) : count;
    T total = out[0] = in[0];
#pragma GCC unroll 4
    for (u64 i = 1; i < first_group; ++i) out[i] = total = op(total, in[i]);
    for (u64 begin = first_group; begin < count; begin += kFoldGroup) {
      const T before = total;
      T group = in[begin];
      out[begin] = total = op(before, group);
      const u64 end = smaller(begin + kFoldGroup, count);
      for (u64 i = begin + 1; i < end; ++i) {
        group = op(group, in[i]);
        out[i] = total = op(before, group);
      }
    }
  }

  static void prepend(const void* state, const void* left, void* values, u64 count) {
    auto op = from_state<Op>(state);
    const T before = *static_cast<const T*>(left);
    auto* data = static_cast<T*>(values);
    for (u64 i = 0; i < count; ++i) data[i] = op(before, data[i]);
  }

  static constexpr FoldSteps kSteps{reduce, scan, prepend};
};

}  // namespace cccl_rt::host
