// Lets one thread fail and exit while the others stop in good order. Expects kChecked.
//
// Barriers and shuffles do not wait for a thread that has exited, but what it should have sent is
// garbage. So after each of them the survivors exit too: they look at their block's flag or, within
// a warp, vote to see that no lane is missing.
#pragma once

#include "device/place.cuh"
#include "device/protocol.cuh"
#include "device/values.cuh"

namespace cccl_rt {

// Throw sites lie deep in the caller's code, where no parameter of ours reaches.
__shared__ Run block_run;
__shared__ volatile u32 block_failed;

CCCL_RT_INLINE void exit_thread() { asm volatile("exit;" ::: "memory"); }

CCCL_RT_INLINE void abandon_block() {
  block_failed = 1;
  __threadfence_block();
  exit_thread();
}

CCCL_RT_INLINE void stop_if_block_failed() {
  if constexpr (kChecked) {
    if (block_failed != 0) exit_thread();
  }
}

CCCL_RT_INLINE bool run_has_failed(const Run& run) {
  return kChecked && *static_cast<volatile u64*>(run.failed) == run.nonce;
}

// Starts a kernel that calls none of the caller's code. One that `follows` another of the same run
// does nothing after a failure.
CCCL_RT_INLINE void watch_others(const Run& run, bool follows) {
  if constexpr (kChecked) {
    if (threadIdx.x == 0) {
      block_run = run;
      block_failed = follows && run_has_failed(run);
#ifdef CCCL_RT_GUARDED
      allow_stack(run.stack_bytes);
#endif
    }
    __syncthreads();
    stop_if_block_failed();
  }
}

// Starts any other. If its threads mark ranges of their own, `threads` is their number.
template <u32 threads = 0>
CCCL_RT_INLINE void watch(const Run& run, bool follows) {
  clear_marks<threads>();
  watch_others(run, follows);
}

// True for the run's first failure, unless an earlier run's report is still unread.
CCCL_RT_INLINE bool claim_report(const Run& run) {
  return atomicExch(run.failed, run.nonce) - run.nonce > 1 &&
         *static_cast<volatile u32*>(&run.report->what) == 0;
}

CCCL_RT_INLINE void send_report(const Run& run, u32 what) {
  run.report->block = blockIdx.x;
  run.report->thread = threadIdx.x;
  run.report->call = run.call;
  __threadfence_system();
  *static_cast<volatile u32*>(&run.report->what) = what;
}

// As claim_report, for bad data. The thread goes on and no other stops, so this needs no kChecked.
CCCL_RT_INLINE bool claim_data_report(const Run& run) {
  const u64 seen = *static_cast<volatile u64*>(run.failed);
  return seen - run.nonce > 1 && atomicCAS(run.failed, seen, run.nonce + 1) == seen &&
         *static_cast<volatile u32*>(&run.report->what) == 0;
}

CCCL_RT_INLINE void report_data_fault(const Run& run, Fault fault, u32 slot, u64 first,
                                      u64 second = 0) {
  if (!claim_data_report(run)) return;
  run.report->line = slot;
  run.report->numbers[0] = first;
  run.report->numbers[1] = second;
  send_report(run, describe(fault));
}

// Out of line, so that each division costs the hot path one branch.
template <class T>
CCCL_RT_OUTLINE void report_division(Run run, u64 index, T dividend) {
  if (!claim_data_report(run)) return;
  run.report->numbers[0] = index;
  run.report->values.set(0, dividend, T{});
  send_report(run, describe(Fault::division));
}

// While this lives, calls of an Op concern one element, as element_of() gives it. No iterator may
// be used meanwhile.
template <class Op>
struct ElementMark {
  CCCL_RT_INLINE explicit ElementMark(u64 element) {
    if constexpr (Op::can_fail) mark_element(element);
  }
  // Only a function that marks no element of its own could mistake a stale one.
  CCCL_RT_INLINE ~ElementMark() {
    if constexpr (Op::can_fail && kMarksRanges) mark_element(0);
  }
};

template <class Op, class... Operands>
CCCL_RT_INLINE auto call_at(u64 element, Op& op, const Operands&... operands) {
  const ElementMark<Op> mark(element);
  return op(operands...);
}

// The same for the first iterator, which also reports a built-in division by zero.
template <class Op, class First, class... Second>
CCCL_RT_INLINE auto apply(const Run& run, u64 index, Op& op, const First& first,
                          const Second&... second) {
  if constexpr (Op::divides_integers) {
    if (((widen(second) == 0) && ...)) report_division(run, index, first);
  }
  return call_at(element_of(0, index), op, first, second...);
}

template <u32 size>
CCCL_RT_INLINE void copy_text(char (&to)[size], const char* from) {
#pragma unroll 1
  for (u32 i = 0; i < size; ++i) {
    const char c = from != nullptr ? from[i] : '\0';
    to[i] = c;
    if (c == '\0') break;
  }
}

#if CCCL_RT_CHECKED
// Out of line, so that a throw site costs the hot path one branch.
CCCL_RT_OUTLINE void report_throw(u32 what, const char* file, u32 line, const char* message,
                                  u64 first, u64 second, u64 element) {
  if (claim_report(block_run)) {
    Report& report = *block_run.report;
    report.line = line;
    report.numbers[0] = first;
    report.numbers[1] = second;
    copy_text(report.file, file);
    copy_text(report.message, message);
    report_place(report, element);
    send_report(block_run, what);
  }
  abandon_block();
}

CCCL_RT_INLINE void fail(u32 what, const char* file, u32 line, const char* message, u64 first,
                         u64 second) {
  report_throw(what, file, line, message, first, second, marked_element());
  exit_thread();
}
#endif

}  // namespace cccl_rt
