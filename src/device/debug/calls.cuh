// Calls the caller's functions in debug mode, on both targets. Each call leaves its operands where
// a throw finds them, and is made twice over different garbage, which must not show in the result.
// On the CPU, expects cpu/steps.cuh.
#pragma once

#include "device/debug/args.cuh"
#include "device/operators.cuh"

#ifdef __CUDACC__
#include "device/place.cuh"
#endif

namespace cccl_rt {

// Shows some values if the code fails between begin() and end().
template <class... T>
class Shown {
 public:
#ifdef __CUDACC__
  CCCL_RT_INLINE void begin(u32 subject, const T&... values) {
    frame_.element = marked_element();
    frame_.values.set(subject, values...);
    mark_element(kFrameTag | __cvta_generic_to_local(&frame_));
    // The compiler cannot see that the mark leads here.
    asm volatile("" : : "l"(&frame_) : "memory");
  }
  CCCL_RT_INLINE void end() { mark_element(frame_.element); }

 private:
  OperandFrame<larger<u32>(sizeof...(T) * ReportedValues::kStride<T...>, 8)> frame_;
#else
  CCCL_RT_INLINE void begin(u32 subject, const T&... values) { values_.set(subject, values...); }
  CCCL_RT_INLINE void end() { values_.count = 0; }

 private:
  ReportedValues& values_ = host::current_trail()->values;
#endif
};

template <class Function, class... T>
CCCL_RT_INLINE void fail_check(Fault fault, u32 subject, u64 first, u64 second,
                               const T&... values) {
  Shown<T...> shown;
  shown.begin(subject, values...);
  fail(describe(fault), Function::file(), Function::line, nullptr, first, second);
}

template <u32 count, class Visit>
CCCL_RT_INLINE void repeat(Visit visit) {
#ifdef __CUDACC__
#pragma unroll(count <= 16 ? count : 1)
#else
#pragma GCC unroll 16
#endif
  for (u32 i = 0; i < count; ++i) visit(i);
}

template <class W, class T>
CCCL_RT_INLINE W read_at(const T& value, u32 offset) {
  W word;
  copy_bytes(&word, reinterpret_cast<const u8*>(&value) + offset, sizeof word);
  return word;
}

template <class T>
struct Bytes {
  using W = Word<alignof(T)>;
  static constexpr u32 kWords = sizeof(T) / sizeof(W);
  // As a number of any type this is huge, and its complement is negative.
  static constexpr auto kGarbage = static_cast<W>(0x7C777A73797D757B);

  static CCCL_RT_INLINE W word(const T& value, u32 i) { return read_at<W>(value, i * sizeof(W)); }

  static CCCL_RT_INLINE void fill(T& value, W word) {
    repeat<kWords>([&](u32 i) { reinterpret_cast<W*>(&value)[i] = word; });
  }

  static CCCL_RT_INLINE bool equal(const T& a, const T& b) {
    W differences = 0;
    repeat<kWords>([&](u32 i) { differences |= word(a, i) ^ word(b, i); });
    return differences == 0;
  }
};

template <class... T>
inline constexpr bool any_is_wide = ((sizeof(T) > 16) || ...);

template <class State>
struct Callee {
  State* state;
  bool shows_operands;
};

template <u32 subject, class Function, class State, class Result, class... Operands>
struct CheckedCall {
  using Words = Bytes<Result>;
  using W = typename Words::W;
  static constexpr bool kIsTruth = same<Result, Answer>;
  static constexpr W kGarbage = kIsTruth ? static_cast<u8>(Words::kGarbage) : Words::kGarbage;
  static constexpr W kOtherGarbage = kIsTruth ? 0 : static_cast<W>(~kGarbage);

  // One call, with a result that starts as `garbage`.
  static CCCL_RT_INLINE Result once(Callee<State> callee, W garbage, const Operands&... operands) {
    Result result;
    Words::fill(result, garbage);
    if constexpr (any_is_wide<Result, Operands...>) {
      call_out_of_line(callee, operands..., &result);
    } else if constexpr (Function::is_large) {
      result = call_in_registers(callee, result, operands...);
    } else {
      call(callee, operands..., &result);
    }
    return result;
  }

  // Without `twice`, a result is called in question only if it looks like the garbage.
  static CCCL_RT_INLINE Result checked(Callee<State> callee, bool twice,
                                       const Operands&... operands) {
    const Result result = once(callee, kGarbage, operands...);
    if (twice ? shows_garbage(result, once({callee.state, false}, kOtherGarbage, operands...))
              : looks_unwritten(result)) {
      diagnose(*callee.state, operands...);
    }
    return result;
  }

  static CCCL_RT_INLINE char member_at(u32 offset) {
    return is_blob<Result> ? Function::member_at(offset) : member_rest;
  }

 private:
  static CCCL_RT_INLINE void call(Callee<State> callee, Argument<Operands>... operands,
                                  Result* result) {
    if constexpr (Function::can_fail) {
      Shown<Operands...> shown;
      if (callee.shows_operands) shown.begin(subject, operands...);
      call_with_state<Function>(callee.state, &operands..., result);
      if (callee.shows_operands) shown.end();
    } else {
      call_with_state<Function>(callee.state, &operands..., result);
    }
  }

  static CCCL_RT_OUTLINE void call_out_of_line(Callee<State> callee, const Operands&... operands,
                                               Result* result) {
    call(callee, operands..., result);
  }

  static CCCL_RT_OUTLINE Result call_in_registers(Callee<State> callee, Result result,
                                                  Operands... operands) {
    call(callee, operands..., &result);
    return result;
  }

  static CCCL_RT_INLINE bool must_write(u32 offset) {
    const char member = member_at(offset);
    return member != member_padding && member != member_char && member != member_unknown;
  }

  // Text may be left as it is. Of an unknown struct, only a word's first byte is surely no padding.
  static CCCL_RT_INLINE bool must_not_read(u32 offset) {
    const char member = member_at(offset);
    return member == member_unknown ? offset % alignof(Result) == 0 : member != member_padding;
  }

  template <class Test>
  static CCCL_RT_INLINE W mask_of(u32 word, Test test) {
    W mask = 0;
    repeat<sizeof(W)>([&](u32 i) { mask |= test(word * sizeof(W) + i) ? W{0xFF} << 8 * i : 0; });
    return mask;
  }

  // A bit that was left alone follows the garbage. One that differs otherwise was computed from it.
  static CCCL_RT_INLINE bool shows_garbage(const Result& first, const Result& second) {
    if constexpr (kIsTruth) {
      return first.is_true() != second.is_true();
    } else {
      W at_fault = 0;
      W written = 0;
      repeat<Words::kWords>([&](u32 i) {
        const W differs = Words::word(first, i) ^ Words::word(second, i);
        const W computed = differs & (Words::word(first, i) ^ kGarbage);
        written |= ~differs;
        if (differs == 0) return;
        at_fault |= (differs & mask_of(i, must_write)) | (computed & mask_of(i, must_not_read));
      });
      return at_fault != 0 || written == 0;
    }
  }

  // A shorter word would equal the garbage by chance too often.
  static CCCL_RT_INLINE bool looks_unwritten(const Result& result) {
    bool any = false;
    bool all = true;
    repeat<Words::kWords>([&](u32 i) {
      const bool is_garbage = Words::word(result, i) == kGarbage;
      any |= is_garbage && must_write(i * sizeof(W));
      all &= is_garbage;
    });
    return (any && sizeof(W) >= 4) || (all && sizeof(Result) >= 4);
  }

  // Returns if the function merely answers differently from one call to the next.
  static CCCL_RT_OUTLINE void diagnose(Argument<State> state, Argument<Operands>... operands) {
    Result results[3];
    for (u32 i = 0; i < 3; ++i) {
      State copy = state;
      Words::fill(results[i], i == 1 ? kOtherGarbage : kGarbage);
      call_out_of_line({&copy, true}, operands..., results + i);
    }
    if (!shows_garbage(results[0], results[1]) || shows_garbage(results[0], results[2])) return;

    constexpr u32 kSize = kIsTruth ? 1 : sizeof(Result);
    const auto is_untouched = [&](u32 i) {
      const u32 shift = i % sizeof(W) * 8;
      return read_at<u8>(results[0], i) == static_cast<u8>(kGarbage >> shift) &&
             read_at<u8>(results[1], i) == static_cast<u8>(kOtherGarbage >> shift);
    };
    u32 begin = kSize;
    u32 end = 0;
    bool is_whole = true;
    bool was_read = false;
    for (u32 i = 0; i < kSize; ++i) {
      is_whole &= is_untouched(i);
      was_read |= !is_untouched(i) && must_not_read(i) &&
                  read_at<u8>(results[0], i) != read_at<u8>(results[1], i);
      if (!is_untouched(i) || !must_write(i) || (begin != kSize && i != end)) continue;
      begin = smaller(begin, i);
      end = i + 1;
    }
    fail_check<Function>(was_read || (!is_whole && end == 0) ? Fault::read_first : Fault::unwritten,
                         subject, is_whole ? 0 : begin, is_whole ? 0 : end, operands...);
  }
};

// These stand in for CustomFunction, CustomTest and CustomVisitor. A function that `is_pure` has a
// role in which it may be called any number of times.
template <u32 slot, bool is_pure, class Function, class State, class Result, class... Operands>
struct DebugFunction {
  using Call = CheckedCall<slot, Function, State, Result, Operands...>;
  static constexpr bool commutes = false;
  static constexpr bool divides_integers = false;
  static constexpr bool can_fail = true;
  DebugOptions options;
  State state;

  CCCL_RT_INLINE Result operator()(const Operands&... operands) {
    if constexpr (any_is_wide<Result, Operands...>) {
      Result result;
      call_out_of_line(operands..., result);
      return result;
    } else {
      return Call::checked({&state, options.shows_operands}, is_pure || options.calls_twice != 0,
                           operands...);
    }
  }

  CCCL_RT_OUTLINE void call_out_of_line(const Operands&... operands, Result& result) {
    result = Call::checked({&state, options.shows_operands}, is_pure || options.calls_twice != 0,
                           operands...);
  }
};

template <u32 slot, bool is_pure, class Function, class State, class... Operands>
struct DebugTest {
  static constexpr bool divides_integers = false;
  static constexpr bool can_fail = true;
  DebugFunction<slot, is_pure, Function, State, Answer, Operands...> call;

  CCCL_RT_INLINE bool operator()(const Operands&... operands) {
    return call(operands...).is_true();
  }
};

template <u32 slot, bool is_pure, class Function, class State, class T>
struct DebugVisitor {
  static constexpr bool divides_integers = false;
  static constexpr bool can_fail = Function::can_fail;
  DebugOptions options;
  CustomVisitor<Function, State, T> visit;

  CCCL_RT_INLINE void operator()(T* element) {
    if constexpr (!can_fail) return visit(element);
    Shown<T> shown;
    shown.begin(slot, *element);
    visit(element);
    shown.end();
  }
};

// Stands in for the dereference of an input.
template <u32 slot, class Function, class State, class T>
struct DebugRead {
#ifdef __CUDACC__
  static constexpr bool is_large = true;  // with its checks
#else
  static constexpr bool is_large = false;
#endif
  static constexpr bool can_fail = true;

  // Each call gets a copy of the state, since a dereference may change it.
  struct OnCopy : Function {
    static CCCL_RT_INLINE void call(State* state, T* value) {
      State copy = *state;
      Function::call(&copy, value);
    }
    static CCCL_RT_INLINE void call(T* value) {
      Empty nothing;
      Function::call(&nothing, value);
    }
  };

  static CCCL_RT_INLINE void call(State* state, T* value) {
    *value = CheckedCall<kFirstIteratorSubject + slot, OnCopy, State, T>::checked(
        {state, false}, !Function::has_effects);
  }
};

}  // namespace cccl_rt
