// A warp folds a long stretch of the input, a step at a time.
#pragma once

#include "device/hardware.cuh"
#include "device/iterators.cuh"

namespace cccl_rt {

struct NoMargin {
  CCCL_RT_INLINE bool operator()(u64, u64, u32) const { return false; }
};

// In a step each lane has `rows` loads in flight, of `items` adjacent elements each.
template <class Operand, u32 items, u32 rows>
struct WarpFold {
  static constexpr u32 kRowLength = 32 * items;
  static constexpr u32 kStep = rows * kRowLength;

  // Loads the step at `begin`.
  template <class Input, class HasMargin>
  static CCCL_RT_INLINE void load_rows(const Input& in, u64 begin, HasMargin has_margin,
                                       typename Input::Value (&at)[rows][items]) {
    using Value = typename Input::Value;
    const u64 first = begin + lane_id() * items;
    if constexpr (Input::is_pointer && sizeof at[0] % 16 == 0) {
      constexpr u32 kVectors = sizeof at[0] / 16;
      const auto load_by = [&](auto load_row) {
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
          uint4 vectors[kVectors];
          load_row(vectors, in.data + first + row * kRowLength);
          memcpy(at[row], vectors, sizeof vectors);
        }
      };
      if (fits_vectors(in.data + begin, 0)) {
        return load_by([](auto& vectors, const Value* from) {
#pragma unroll
          for (u32 i = 0; i < kVectors; ++i) {
            // Several vectors for a lane share their sectors, and so need the cache.
            const uint4* const vector = reinterpret_cast<const uint4*>(from) + i;
            vectors[i] = kVectors == 1 ? load_streamed(vector) : __ldg(vector);
          }
        });
      }
      // A row of eight loads or fewer gains too little for the registers that this takes.
      if constexpr (sizeof at[0] > 8 * alignof(Value)) {
        if (has_margin(begin, begin + kStep, ceil_div<u32>(kMisalignedMargin, sizeof(Value)))) {
          return load_by([](auto& vectors, const Value* from) {
            load_misaligned<alignof(Value)>(vectors, from);
          });
        }
      }
    }
#pragma unroll
    for (u32 row = 0; row < rows; ++row) {
#pragma unroll
      for (u32 i = 0; i < items; ++i) at[row][i] = in.read(first + row * kRowLength + i);
    }
  }

  // Folds into lane 0 as many steps as fit, and moves `begin` past them. A misaligned step is read
  // by vectors if has_margin(begin, end, count) says that `count` elements around it may be read.
  template <class Input, class Op, class HasMargin = NoMargin>
  static CCCL_RT_INLINE Accumulator<Operand> whole_steps(const Input& in, u64& begin, u64 end,
                                                         Op& op, HasMargin has_margin = {}) {
    Accumulator<Operand> sum;
#pragma unroll 1
    for (; begin + kStep <= end; begin += kStep) {
      typename Input::Value at[rows][items];
      load_rows(in, begin, has_margin, at);
      const auto fold_row = [&](u32 row) {
        Operand value = convert<Operand>(at[row][0]);
#pragma unroll
        for (u32 i = 1; i < items; ++i) value = op(value, convert<Operand>(at[row][i]));
        return value;
      };
      Accumulator<Operand> step;
      if constexpr (Op::commutes) {  // the lanes need to meet only once, at the end
#pragma unroll
        for (u32 row = 0; row < rows; ++row) step.add(fold_row(row), op);
      } else {
        step = {join_lanes(join_rows<rows>(0, fold_row, op), op), lane_id() == 0};
      }
      if (step.started) sum.add(step.value, op);
    }
    if (Op::commutes && sum.started) sum.value = warp_reduce(sum.value, 32, op);
    return sum;
  }

 private:
  static_assert(rows <= 32 && (rows & (rows - 1)) == 0);

  // Folds `count` rows across groups of `count` lanes, with one shuffle for each row but the last.
  // Of two lanes, the lower goes on with the first half of the rows and the upper with the second.
  // So lane i ends with its group's part of row first + i % count.
  template <u32 count, class FoldRow, class Op>
  static CCCL_RT_INLINE Operand join_rows(u32 first, FoldRow fold_row, Op& op) {
    if constexpr (count == 1) {
      return fold_row(first);
    } else {
      const Operand lower = join_rows<count / 2>(first, fold_row, op);
      const Operand upper = join_rows<count / 2>(first + count / 2, fold_row, op);
      const bool is_upper = (lane_id() & count / 2) != 0;
      const Operand theirs = shuffle(choose(is_upper, lower, upper), lane_id() ^ count / 2);
      return op(choose(is_upper, theirs, lower), choose(is_upper, upper, theirs));
    }
  }

  // Then the groups, and last the rows, into lane 0.
  template <class Op>
  static CCCL_RT_INLINE Operand join_lanes(Operand value, Op& op) {
#pragma unroll kShuffleUnroll < Operand>
    for (u32 level = 0; level < 5; ++level) {
      const bool of_groups = rows << level < 32;
      const u32 distance = of_groups ? rows << level : rows << level >> 5;
      const Operand right = shuffle(value, lane_id() + distance);
      if (lane_id() + distance < (of_groups ? 32 : rows)) value = op(value, right);
    }
    return value;
  }

  // Word by word, or the compiler would choose between addresses on the stack.
  static CCCL_RT_INLINE Operand choose(bool condition, const Operand& yes, const Operand& no) {
    if constexpr (is_blob<Operand>) {
      using Parts = Words<u32, Operand>;
      Operand chosen;
#pragma unroll
      for (u32 i = 0; i < Parts::kCount; ++i) {
        const u32 first = Parts::get(yes, i);
        const u32 second = Parts::get(no, i);
        Parts::set(chosen, i, condition ? first : second);
      }
      return chosen;
    } else {
      return condition ? yes : no;
    }
  }
};

}  // namespace cccl_rt
