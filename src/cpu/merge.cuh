// Serial, stable merges that are safe with any comparator.
#pragma once

#include "cpu/steps.cuh"
#include "device/order_check.cuh"
#include "device/values.cuh"

namespace cccl_rt::host {

// How a merge compares and moves keys and items whose types are known.
template <class Order, class Key, class Item>
struct TypedPairs {
  explicit CCCL_RT_INLINE TypedPairs(const void* state) : order(from_state<Order>(state)) {}

  static CCCL_RT_INLINE const Key& key(const void* keys, u64 i) {
    return static_cast<const Key*>(keys)[i];
  }
  CCCL_RT_INLINE bool operator()(const Key& left, const Key& right) { return order(left, right); }
  CCCL_RT_INLINE bool less(const void* keys, u64 left, u64 right) {
    return order(key(keys, left), key(keys, right));
  }

  static CCCL_RT_INLINE void move(Columns from, u64 source, Columns to, u64 target) {
    static_cast<Key*>(to.keys)[target] = key(from.keys, source);
    if constexpr (!same<Item, Empty>) {
      static_cast<Item*>(to.items)[target] = static_cast<const Item*>(from.items)[source];
    }
  }

  static CCCL_RT_INLINE void mark_line(u64 line) { Cursor<Order::can_fail>().move_to(line); }

  Order order;
};

template <class Pairs>
struct Merge {
  // From this length on, a test for runs that are already in order pays for itself.
  static constexpr u64 kLongRun = 16;

  // Arithmetic, since compilers turn ?: into a branch that random keys mispredict.
  static CCCL_RT_INLINE u64 pick(u64 condition, u64 yes, u64 no) {
    return no ^ ((yes ^ no) & -condition);
  }

  // Works from both ends, which gives the processor two independent chains. A round has as many
  // steps as the shorter run has keys, so that no step needs a bounds check.
  static CCCL_RT_INLINE void merge_with(Pairs& pairs, Columns from, Range left, Range right,
                                        Columns to, u64 at) {
    const void* keys = from.keys;
    u64 steps = smaller(left.end - left.begin, right.end - right.begin);
    if (steps >= kLongRun && !pairs.less(keys, right.begin, left.end - 1)) steps = 0;
    for (; steps != 0; steps = smaller(left.end - left.begin, right.end - right.begin)) {
      u64 back = at + (left.end - left.begin) + (right.end - right.begin);
      u64 left_last = left.end - 1;
      u64 right_last = right.end - 1;
      for (const u64 stop = at + steps; at != stop;) {
        const u64 right_first = pairs.less(keys, right.begin, left.begin);
        pairs.move(from, pick(right_first, right.begin, left.begin), to, at++);
        right.begin += right_first;
        left.begin += 1 - right_first;

        const u64 left_later = pairs.less(keys, right_last, left_last);
        pairs.move(from, pick(left_later, left_last, right_last), to, --back);
        left_last -= left_later;
        right_last -= 1 - left_later;
      }
      // An inconsistent comparator can make both ends take the same key. The back is then redone.
      if (left.begin <= left_last + 1 && right.begin <= right_last + 1) {
        left.end = left_last + 1;
        right.end = right_last + 1;
      }
    }
    for (u64 i = left.begin; i < left.end; ++i) pairs.move(from, i, to, at++);
    for (u64 i = right.begin; i < right.end; ++i) pairs.move(from, i, to, at++);
  }

  static void merge_runs(const void* state, Columns from, Columns to, u64 count, u64 width) {
    Pairs pairs(state);
    for (u64 begin = 0; begin < count; begin += 2 * width) {
      const u64 middle = smaller(begin + width, count);
      merge_with(pairs, from, {begin, middle}, {middle, smaller(middle + width, count)}, to, begin);
    }
  }

  static void merge(const void* state, Columns from, Range left, Range right, Columns to, u64 at) {
    Pairs pairs(state);
    merge_with(pairs, from, left, right, to, at);
  }

  static void sort_lines(const void* state, Columns from, Columns spare, Columns to, Lines lines) {
    Pairs pairs(state);
    for (u64 line = 0, first = 0; line < lines.count; first = lines.ends[line++]) {
      const u64 end = lines.ends[line];
      if (end == first) continue;
      pairs.mark_line(line);
      Columns source = from;
      u64 passes_left = 64 - __builtin_clzll((end - first - 1) | 1);
      for (u64 width = 1; passes_left != 0; width *= 2, --passes_left) {
        const Columns target = passes_left % 2 == 1 ? to : spare;
        for (u64 begin = first; begin < end; begin += 2 * width) {
          const u64 middle = smaller(begin + width, end);
          merge_with(pairs, source, {begin, middle}, {middle, smaller(middle + width, end)}, target,
                     begin);
        }
        source = target;
      }
    }
  }

  static u64 split(const void* state, const void* keys, Range left, Range right, u64 count) {
    Pairs pairs(state);
    u64 low = count - smaller(count, right.end - right.begin);
    u64 high = smaller(count, left.end - left.begin);
    while (low < high) {
      const u64 middle = low + (high - low) / 2;
      if (pairs.less(keys, right.begin + count - 1 - middle, left.begin + middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  static bool check(const void* state, const void* sorted, u64 n, Range positions,
                    Witness* witness) {
    Pairs pairs(state);
    const auto key = [&](u64 i) -> decltype(auto) { return pairs.key(sorted, i); };
    for (u64 i = positions.begin; i < positions.end; ++i) {
      if (!check_order_at(i, n, key, pairs, *witness)) return false;
    }
    return true;
  }

  static constexpr OrderSteps kSteps{merge_runs, merge, split, check};
};

}  // namespace cccl_rt::host
