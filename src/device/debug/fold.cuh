// Tests a fold's operator for associativity as the algorithm calls it. When a result comes back as
// an operand, the two calls have grouped three adjacent stretches of the input one way, and the
// other way is tried. So the operator sees no operands that another schedule could not give it,
// until two results disagree.
#pragma once

#include "device/debug/rounding.cuh"

namespace cccl_rt {

template <u32 slot, bool is_pure, class Function, class State, class T, class, class>
struct DebugFold {
  using Call = CheckedCall<slot, Function, State, T, T, T>;
  static constexpr bool commutes = false;
  static constexpr bool can_fail = true;
  // Judging a struct is slow, so this many calls go untested after one that only rounded.
  static constexpr u32 kRest = is_blob<T> ? 31 : 0;
  // A tie may survive a nudge, and rounding then turns it half of the time.
  static constexpr u32 kNudges = 24;

  // The previous call. Zeros are none.
  struct History {
    T left, right, result;
    u32 turn;  // 1 if the next call is to be tested, and more if it is to rest
  };

  DebugOptions options;
  State state;
  History last;

#ifndef __CUDACC__
  // Each step of the CPU's makes its own operator, and a very short job has one call in each.
  ~DebugFold() {
    if (options.history_home == nullptr) return;
    copy_bytes(&static_cast<DebugFold*>(options.history_home)->last, &last, sizeof last);
  }
#endif

  // Kernels have hundreds of these calls, which would take most of a minute to compile inline.
  CCCL_RT_INLINE T operator()(const T& left, const T& right) {
    if constexpr (any_is_wide<T>) {
      combine_in_memory(left, right);
    } else {
#ifdef __CUDACC__
      last = combine_in_registers(options.doubts, options.shows_operands, state, last, left, right);
#else
      combine(options, state, last, left, right);
#endif
    }
    return last.result;
  }

  // The next call is not regrouped.
  CCCL_RT_INLINE void forget() { last.turn = 0; }

  CCCL_RT_INLINE void judge_postponed(u64 index) {
    if constexpr (Function::can_fail) {
      const T* const of = static_cast<const T*>(options.doubts->operands) + 3 * index;
      judge(options.doubts, false, state, of[0], of[1], of[2]);
    }
  }

 private:
  CCCL_RT_OUTLINE void combine_in_memory(const T& left, const T& right) {
    combine(options, state, last, left, right);
  }

  static CCCL_RT_OUTLINE History combine_in_registers(Doubts* doubts, bool shows,
                                                      Argument<State> state, History last, T left,
                                                      T right) {
    combine({doubts, true, shows}, const_cast<State&>(state), last, left, right);
    return last;
  }

  static CCCL_RT_INLINE void combine(const DebugOptions& options, State& state, History& last,
                                     const T& left, const T& right) {
    const Callee<State> callee{&state, options.shows_operands};
    const T result = Call::checked(callee, true, left, right);
    const bool is_due = last.turn == 1;
    last.turn = last.turn > 1 ? last.turn - 1 : 1;
    const bool grows_right = Bytes<T>::equal(left, last.result);
    if (is_due && (grows_right || Bytes<T>::equal(right, last.result))) {
      const Argument<T> a = pick(grows_right, last.left, left);
      const Argument<T> b = pick(grows_right, last.right, last.left);
      const Argument<T> c = pick(grows_right, right, last.right);
      if (!regroups_to(result, grows_right, callee, a, b, c)) {
        judge(options.doubts, Function::can_fail, state, a, b, c);
        last.turn += kRest;
      }
    }
    last.left = left;
    last.right = right;
    last.result = result;
  }

  // By value where that keeps the operands in registers.
  static CCCL_RT_INLINE Argument<T> pick(bool condition, Argument<T> yes, Argument<T> no) {
    return condition ? yes : no;
  }

  // `result` is (a b) c if `is_left`, and otherwise a (b c).
  static CCCL_RT_INLINE bool regroups_to(const T& result, bool is_left, Callee<State> callee,
                                         Argument<T> a, Argument<T> b, Argument<T> c) {
    const T inner = Call::once(callee, Call::kGarbage, pick(is_left, b, a), pick(is_left, c, b));
    const T other =
        Call::once(callee, Call::kGarbage, pick(is_left, a, inner), pick(is_left, inner, c));
    if constexpr (is_float<T>) return Tolerance<T>::are_near(result, other, b);
    return Bytes<T>::equal(result, other);
  }

  // Gives the count so far, and stops a little past `most`.
  static CCCL_RT_INLINE u32 count_up(u32* count, u32 most) {
#ifdef __CUDACC__
    return *static_cast<volatile u32*>(count) > most ? most : atomicAdd(count, 1);
#else
    if (__atomic_load_n(count, __ATOMIC_RELAXED) > most) return most;
    return __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
#endif
  }

  // A difference is tried again with nudged operands, and if it stays, once more for the report.
  // Not all operands can be nudged, so some doubts are allowed. An operator's own check may reject
  // nudged operands, which must not fail the run, so it `postpones` that to a pass of its own.
  static CCCL_RT_OUTLINE void judge(Doubts* doubts, bool postpones, Argument<State> given,
                                    Argument<T> a, Argument<T> b, Argument<T> c) {
    using All = Groupings<T, Call>;
    All all;
    T* const values = all.values;
    Verdict verdict;
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (u32 round = 0; round <= kNudges + 1; ++round) {
      values[All::a] = a;
      values[All::b] = b;
      values[All::c] = c;
      if (round != 0 && round <= kNudges && !all.nudge(round)) break;
      if (round != 0 && postpones) {
        const u32 index = count_up(&doubts->postponed, doubts->room);
        if (index >= doubts->room) return;
        T* const kept = static_cast<T*>(doubts->operands) + 3 * u64{index};
        kept[0] = a;
        kept[1] = b;
        kept[2] = c;
        return;
      }
      for (u32 i = All::ab; i <= All::right; ++i) {
        State state = given;
        const u32 left = i == All::bc ? All::b : i == All::left ? All::ab : All::a;
        const u32 right = i == All::ab ? All::b : i == All::right ? All::bc : All::c;
        values[i] = Call::checked({&state, true}, true, values[left], values[right]);
      }
      verdict = all.judge();
      if (verdict == Verdict::agree) return;
    }
    if (verdict == Verdict::doubtful && count_up(&doubts->count, doubts->allowed) < doubts->allowed)
      return;
    fail_check<Function>(Fault::not_associative, slot, 0, 0, a, b, c, values[All::left],
                         values[All::right]);
  }
};

}  // namespace cccl_rt
