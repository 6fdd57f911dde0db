// A warp folds a long stretch of the input, a step at a time.
#pragma once

#include "device/iterators.cuh"
#include "device/warp.cuh"

namespace cccl_rt {

// In a step each lane has `rows` loads in flight, of `items` adjacent elements each.
template <class Operand, u32 items, u32 rows>
struct WarpFold {
  static constexpr u32 kRowLength = 32 * items;
  static constexpr u32 kStep = rows * kRowLength;

  template <class Input>
  static CCCL_RT_INLINE void load_rows(const Input& in, u64 first,
                                       typename Input::Value (&at)[rows][items]) {
    constexpr u32 kPack = kPackLength<typename Input::Value>;
    using Loaded = Pack<typename Input::Value, kPack>;
    if constexpr (Input::is_pointer && sizeof(Loaded) == 16 && items % kPack == 0) {
      if (reinterpret_cast<u64>(in.data) % 16 == 0) {
        const auto* source = reinterpret_cast<const uint4*>(in.data + first);
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
#pragma unroll
          for (u32 i = 0; i < items; i += kPack) {
            const uint4 vector = __ldg(source + (row * kRowLength + i) / kPack);
            const auto pack = bit_cast<Loaded>(vector);
#pragma unroll
            for (u32 j = 0; j < kPack; ++j) at[row][i + j] = pack.at[j];
          }
        }
        return;
      }
    }
#pragma unroll
    for (u32 row = 0; row < rows; ++row) {
#pragma unroll
      for (u32 i = 0; i < items; ++i) at[row][i] = in.read(first + row * kRowLength + i);
    }
  }

  // Folds into lane 0 as many steps as fit, and moves `begin` past them. It is a multiple of the
  // input's pack length.
  template <class Input, class Op>
  static CCCL_RT_INLINE Accumulator<Operand> whole_steps(const Input& in, u64& begin, u64 end,
                                                         Op& op) {
    Accumulator<Operand> sum;
#pragma unroll 1
    for (; begin + kStep <= end; begin += kStep) {
      typename Input::Value at[rows][items];
      load_rows(in, begin + lane_id() * items, at);
      Accumulator<Operand> step;
#pragma unroll
      for (u32 row = 0; row < rows; ++row) {
        Operand value = convert<Operand>(at[row][0]);
#pragma unroll
        for (u32 i = 1; i < items; ++i) value = op(value, convert<Operand>(at[row][i]));
        // If operands commute, the lanes need to meet only once, at the end.
        if constexpr (!Op::commutes) value = warp_reduce(value, 32, op);
        if (Op::commutes || lane_id() == 0) step.add(value, op);
      }
      if (step.started) sum.add(step.value, op);
    }
    if (Op::commutes && sum.started) sum.value = warp_reduce(sum.value, 32, op);
    return sum;
  }
};

}  // namespace cccl_rt
