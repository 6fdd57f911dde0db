// Debug mode's passes over the inputs, for both targets. Each visits one position at a time, with
// two of the run's operators or iterators. On the CPU, expects cpu/transfer.cuh.
#pragma once

#include "device/debug/calls.cuh"
#include "device/iterators.cuh"

#ifdef __CUDACC__
#include "device/failure.cuh"
#endif

namespace cccl_rt {

// Stores `value` if it is less than what is there by more than `shift` halvings.
CCCL_RT_INLINE void lower(u64* least, u64 value, u32 shift = 0) {
#ifdef __CUDACC__
  if (value < *static_cast<volatile u64*>(least) >> shift) atomicMin(least, value);
#else
  for (u64 seen = __atomic_load_n(least, __ATOMIC_RELAXED); value < seen >> shift;) {
    if (__atomic_compare_exchange_n(least, &seen, value, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
      break;
    }
  }
#endif
}

// The values are kept only by a pass over that one position.
template <class T>
CCCL_RT_INLINE void note_finding(const InspectionArgs& args, u64 position, const T& first,
                                 const T& second) {
  if (args.end - args.begin == 1) args.found->values.set(0, first, second);
  lower(&args.found->first, position);
}

template <u32 slot, class Body>
CCCL_RT_INLINE auto at_element(u64 index, Body body) {
#ifdef __CUDACC__
  mark_element(element_of(slot, index));
#else
  host::current_trail()->element = element_of(slot, index);
#endif
  return body();
}

template <class... Functions>
struct InspectFunctions {
  static CCCL_RT_INLINE void visit(const InspectionArgs& args, u64, Empty&, Empty&) {
    [[maybe_unused]] auto* facts = static_cast<FunctionFacts*>(args.data);
    (Functions::describe(facts++), ...);
  }
};

// Offsets that are negative are the algorithm's to report.
struct InspectOffsets {
  template <class Starts, class Ends>
  static CCCL_RT_INLINE void visit(const InspectionArgs& args, u64 i, Starts& starts, Ends& ends) {
    const auto start = load<i64>(starts, i);
    const auto end = load<i64>(ends, i);
    if (end < start && end >= 0) note_finding(args, i, start, end);
    if (i + 1 < args.count && load<i64>(starts, i + 1) < end) {
#ifdef __CUDACC__
      args.found->are_out_of_order = 1;
#else
      __atomic_store_n(&args.found->are_out_of_order, 1, __ATOMIC_RELAXED);
#endif
    }
    if (args.data == nullptr) return;
    static_cast<i64*>(args.data)[2 * i] = start;
    static_cast<i64*>(args.data)[2 * i + 1] = end;
  }
};

// A search's comparator need not be strict, so ties may answer true both ways.
template <u32 slot, class T>
struct InspectOrder {
  template <class Op, class In>
  static CCCL_RT_INLINE void visit(const InspectionArgs& args, u64 i, Op& op, In& in) {
    const T earlier = at_element<slot>(i - 1, [&] { return load<T>(in, i - 1); });
    const T later = at_element<slot>(i, [&] { return load<T>(in, i); });
    if (at_element<slot>(i, [&] { return op(later, earlier) && !op(earlier, later); })) {
      note_finding(args, i, earlier, later);
    }
  }
};

// One position stands for all from there up to `count`.
template <u32 slot, class T>
struct InspectReplay {
  template <class Op, class In>
  static CCCL_RT_INLINE void visit(const InspectionArgs& args, u64 i, Op& op, In& in) {
    T total = args.data != nullptr ? *static_cast<const T*>(args.data) : load<T>(in, i);
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (i += args.data != nullptr ? 0 : args.step; i < args.count; i += args.step) {
      const auto element = load<T>(in, i);
      op.forget();
      total = at_element<slot>(i, [&] { return op(total, element); });
    }
  }
};

template <u32 slot, class T>
struct InspectSuspects {
  template <class Op, class In>
  static CCCL_RT_INLINE void visit(const InspectionArgs& args, u64 i, Op& op, In& in) {
    const auto element = load<T>(in, i);
    const auto equals = [&](const u8* operand) {
      for (u32 at = 0; at < smaller<u64>(sizeof(T), kMostValueBytes); ++at) {
        if (read_at<u8>(element, at) != operand[at]) return false;
      }
      return true;
    };
    if (equals(args.operands.bytes) || equals(args.operands.bytes + args.operands.stride)) {
      if constexpr (requires { op.forget(); }) op.forget();
      at_element<slot>(i, [&] { return op(element, element); });
    }
  }
};

struct InspectDoubts {
  template <class Op, class In>
  static CCCL_RT_INLINE void visit(const InspectionArgs&, u64 i, Op& op, In&) {
    op.judge_postponed(i);
  }
};

// The elements of one input, or of two. Zeros, small numbers and most doubles are no addresses.
template <class T, class Second = Empty>
struct InspectAddresses {
  template <class Element, class In>
  static CCCL_RT_INLINE void note_words(u64* words, In& in, u64 i) {
    if constexpr (sizeof(Element) >= sizeof(u64)) {
      const auto element = load<Element>(in, i);
      repeat<sizeof(Element) / sizeof(u64)>([&](u32 at) {
        const auto word = read_at<u64>(element, at * sizeof(u64));
        // By halves, or falling numbers would each take an atomic.
        if (word >> 16 != 0 && word >> 57 == 0) lower(words + at, word, 1);
      });
    }
  }

  template <class OpOrIn, class In>
  static CCCL_RT_INLINE void visit(const InspectionArgs& args, u64 i, OpOrIn& first, In& in) {
    u64* const words = static_cast<u64*>(args.data);
    if constexpr (same<Second, Empty>) {
      note_words<T>(words, in, i);
    } else {
      note_words<T>(words, first, i);
      note_words<Second>(words + sizeof(T) / sizeof(u64), in, i);
    }
  }
};

#ifdef __CUDACC__
#define CCCL_RT_INSPECTION(number, First, Second, ...)                                            \
  extern "C" __global__ void __launch_bounds__(kInspectionThreads)                                \
      cccl_rt_inspect##number(Run run, InspectionArgs args, First first, Second second) {         \
    watch(run, false);                                                                            \
    const u64 leap = u64{gridDim.x} * kInspectionThreads * args.step;                             \
    _Pragma("unroll 1") for (u64 i = args.begin +                                                 \
                                     (blockIdx.x * kInspectionThreads + threadIdx.x) * args.step; \
                             i < args.end; i += leap) __VA_ARGS__::visit(args, i, first, second); \
  }
#else
template <class T>
CCCL_RT_INLINE T argument_at(const void* address) {
  if constexpr (requires { T::is_pointer; }) {
    return host::iterator_at<T>(const_cast<void*>(address));
  } else {
    return host::from_state<T>(address);
  }
}

#define CCCL_RT_INSPECTION(number, First, Second, ...)                                       \
  static void inspect##number(const InspectionArgs& args, u64 begin, u64 end,                \
                              const void* first_state, const void* second_state) {           \
    auto first = argument_at<First>(first_state);                                            \
    auto second = argument_at<Second>(second_state);                                         \
    for (u64 i = begin; i < end; i += args.step) __VA_ARGS__::visit(args, i, first, second); \
  }
#endif

}  // namespace cccl_rt
