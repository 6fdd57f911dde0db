// Serial reduce and scan of many short segments, and of the columns of rows.
#pragma once

#include "cpu/fold.cuh"

namespace cccl_rt::host {

// Every grouping of these gives the same bits.
template <class Op>
inline constexpr bool selects_floats = false;
template <Builtin kind, class T>
inline constexpr bool selects_floats<BuiltinFold<kind, T>> = BuiltinFunction<kind, T>::selects &&
                                                             (same<T, float> || same<T, double>);

// The operator itself would mispredict a branch at each new extreme.
template <Builtin kind, class T>
CCCL_RT_INLINE T extreme_of(BuiltinFold<kind, T> op, const T* values, u64 count, u64 stride) {
  T best = values[0];
  bool has_nan = false;
  for (u64 i = 1; i < count; ++i) {
    const T value = values[i * stride];
    best = (kind == Builtin::minimum ? value < best : value > best) ? value : best;
    has_nan |= __builtin_isnan(value);
  }
  for (u64 i = 1; has_nan && i < count; ++i) best = op(best, values[i * stride]);
  return best;
}

template <class Op, class T>
struct LineFold {
  // From here on, a call to the operator's own reduce is worth its cost. A built-in's may have
  // wider vectors.
  static constexpr u64 kLongLine = is_float<T> || is_blob<T> || is_builtin<Op> ? kShortLine : 512;
  static constexpr u64 kLongLineOfExtremes = 15;

  static void reduce(const FoldSteps& fold, const void* state, const void* values, Lines lines,
                     const void* init, void* results) {
    auto op = from_state<Op>(state);
    const Cursor<Op::can_fail> cursor;
    const auto start = from_state<T>(init);
    const auto* in = static_cast<const T*>(values);
    auto* out = static_cast<T*>(results);
    const u64 width = lines.width;
    const u64 longest = selects_floats<Op> && width == 1 ? kLongLineOfExtremes : kLongLine;
    for (u64 line = 0, begin = 0; line < lines.count; begin = lines.ends[line++]) {
      const u64 end = lines.ends[line];
      cursor.move_to(line);
      if (end - begin > longest) {
        fold.reduce(state, in + begin, end - begin, out + line);
        if (init != nullptr) out[line] = op(start, out[line]);
        continue;
      }
      const auto total_of = [&](const T* column, u64 stride) {
        if constexpr (selects_floats<Op>) {
          if (begin == end) return start;
          const T best = extreme_of(op, column + begin * stride, end - begin, stride);
          return init != nullptr ? op(start, best) : best;
        }
        u64 i = begin;
        T total = init != nullptr ? start : column[i++ * stride];
        for (; i < end; ++i) total = op(total, column[i * stride]);
        return total;
      };
      if (width == 1) {  // apart, so that the compiler can use vectors
        for (u64 i = begin; i < end; i += ceil_div<u64>(64, sizeof(T))) fetch_ahead(in + i);
        out[line] = total_of(in, 1);
      } else {
        for (u64 i = 0; i < width; ++i) {
          cursor.move_to(line * width + i);
          out[line * width + i] = total_of(in + i, width);
        }
      }
    }
  }

  static void scan(const void* state, const void* values, Lines lines, const void* init,
                   bool exclusive, void* results) {
    auto op = from_state<Op>(state);
    const Cursor<Op::can_fail> cursor;
    const auto start = from_state<T>(init);
    const auto* in = static_cast<const T*>(values);
    auto* out = static_cast<T*>(results);
    const u64 width = lines.width;
    for (u64 column = 0; column < width; ++column) {
      for (u64 line = 0, i = column; line < lines.count; ++line) {
        const u64 end = lines.ends[line] * width;
        if (i >= end) continue;
        cursor.move_to(line * width + column);
        T earlier = in[i];
        T total = out[i] = init == nullptr ? earlier : exclusive ? start : op(start, earlier);
        for (i += width; i < end; i += width) {
          const T value = in[i];
          out[i] = total = op(total, exclusive ? earlier : value);
          earlier = value;
        }
      }
    }
  }

  static void combine(const void* state, Strided left, Strided right, Strided results, u64 rows,
                      u64 width) {
    auto op = from_state<Op>(state);
    const Cursor<Op::can_fail> cursor;
    for (u64 row = 0; row < rows; ++row) {
      const T* first = static_cast<const T*>(left.data) + row * left.stride;
      const T* second = static_cast<const T*>(right.data) + row * right.stride;
      T* out = static_cast<T*>(results.data) + row * results.stride;
      for (u64 i = 0; i < width; ++i) {
        cursor.move_to(i);
        if constexpr (same<T, Bool>) {  // as plain bytes, or GCC's vector loop is not used
          const auto byte = [i](const T* of) { return Bool{reinterpret_cast<const u8*>(of)[i]}; };
          reinterpret_cast<u8*>(out)[i] = op(byte(first), byte(second)).bits;
        } else {
          out[i] = op(first[i], second[i]);
        }
      }
    }
  }

  static constexpr SegmentSteps kSteps{reduce, scan, combine, nullptr};
};

}  // namespace cccl_rt::host
