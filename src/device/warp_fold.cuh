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
      const auto fold_row = [&](u32 row) {
        Operand value = convert<Operand>(at[row][0]);
#pragma unroll
        for (u32 i = 1; i < items; ++i) value = op(value, convert<Operand>(at[row][i]));
        return value;
      };
      Accumulator<Operand> step;
      // A check for a throw follows each shuffle, and this has 9 in place of 20, for the same bits.
      if constexpr (Op::can_fail && rows == 4 && !is_blob<Operand>) {
        const Operand first_pair = join(fold_row(0), fold_row(1), 1, op);
        step = four_rows(join(first_pair, join(fold_row(2), fold_row(3), 1, op), 2, op), op);
      } else {
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
          Operand value = fold_row(row);
          // If operands commute, the lanes need to meet only once, at the end.
          if constexpr (!Op::commutes) value = warp_reduce(value, 32, op);
          if (Op::commutes || lane_id() == 0) step.add(value, op);
        }
      }
      if (step.started) sum.add(step.value, op);
    }
    if (Op::commutes && sum.started) sum.value = warp_reduce(sum.value, 32, op);
    return sum;
  }

 private:
  // One level of warp_reduce for two rows with one shuffle: of two lanes `distance` apart, the
  // lower goes on with the first row and the upper with the second.
  template <class Op>
  static CCCL_RT_INLINE Operand join(Operand first, Operand second, u32 distance, Op& op) {
    const bool is_upper = (lane_id() & distance) != 0;
    const Operand theirs = shuffle(is_upper ? first : second, lane_id() ^ distance);
    return op(is_upper ? theirs : first, is_upper ? second : theirs);
  }

  // The other levels, where lane i has a part of row i % 4, and then the rows in turn.
  template <class Op>
  static CCCL_RT_INLINE Accumulator<Operand> four_rows(Operand value, Op& op) {
#pragma unroll
    for (u32 distance = 4; distance < 32; distance *= 2) {
      const Operand right = shuffle(value, lane_id() + distance);
      if (lane_id() + distance < 32) value = op(value, right);
    }
    Accumulator<Operand> step{value, lane_id() == 0};
#pragma unroll
    for (u32 row = 1; row < 4; ++row) {
      const Operand total = shuffle(value, row);
      if (lane_id() == 0) step.value = op(step.value, total);
    }
    return step;
  }
};

}  // namespace cccl_rt
