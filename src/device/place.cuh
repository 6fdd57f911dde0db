// Each thread marks what it is working on, for a throw site to read: those lie deep in the caller's
// code, where no parameter of ours reaches. Expects kMostThreads and the unit's kMarks constants.
//
// A mark is a store to shared memory. An element is marked around the calls that concern it alone,
// and a range once for many.
#pragma once

#include "device/report.cuh"

namespace cccl_rt {

static __shared__ u64 marked_elements[kMostThreads];

// Declared in device/iterators.cuh.
CCCL_RT_INLINE void mark_element(u64 element) {
  if constexpr (kMarksElements) marked_elements[threadIdx.x] = element;
}

CCCL_RT_INLINE u64 marked_element() { return kMarksElements ? marked_elements[threadIdx.x] : 0; }

// A segment's index, or where to find it. The default is none.
class SegmentMark {
 public:
  SegmentMark() = default;
  static CCCL_RT_INLINE SegmentMark of(u64 index) { return SegmentMark(index + 1); }
  // From JobQueue::owners, which is read only after a failure.
  static CCCL_RT_INLINE SegmentMark at(const u64* owner) {
    return SegmentMark(reinterpret_cast<u64>(owner) | kIsAddress);
  }

  // As Place::segment.
  CCCL_RT_INLINE u64 read() const {
    if ((bits_ & kIsAddress) == 0) return bits_;
    return (*reinterpret_cast<const volatile u64*>(bits_ - kIsAddress) >> 16) + 1;
  }

 private:
  static constexpr u64 kIsAddress = 1ULL << 63;
  CCCL_RT_INLINE explicit SegmentMark(u64 bits) : bits_(bits) {}
  u64 bits_;
};

// The input that a fold's or a comparator's operands come from.
struct RangeMark {
  u64 begin;
  u64 end;
  SegmentMark segment;
};

static __shared__ RangeMark warp_ranges[kMostThreads / 32];
static __shared__ RangeMark* thread_ranges;  // null in a kernel whose warps mark

template <u32 threads>
CCCL_RT_INLINE RangeMark* ranges_of_threads() {
  __shared__ RangeMark ranges[threads];
  return ranges;
}

// For a kernel that starts with watch<threads>().
template <u32 threads>
CCCL_RT_INLINE void mark_thread_range(const RangeMark& range) {
  if constexpr (kMarksRanges) ranges_of_threads<threads>()[threadIdx.x] = range;
}

// For any other. The whole warp calls this.
CCCL_RT_INLINE void mark_warp_range(const RangeMark& range) {
  if constexpr (kMarksRanges) {
    __syncwarp();
    if (threadIdx.x % 32 == 0) warp_ranges[threadIdx.x / 32] = range;
    __syncwarp();
  }
}

// Complete after a barrier.
template <u32 threads>
CCCL_RT_INLINE void clear_marks() {
  mark_element(0);
  if constexpr (kMarksRanges && threads != 0) {
    if (threadIdx.x == 0) thread_ranges = ranges_of_threads<threads>();
    mark_thread_range<threads>({});
  } else if constexpr (kMarksRanges) {
    if (threadIdx.x == 0) thread_ranges = nullptr;
    if (threadIdx.x % 32 == 0) warp_ranges[threadIdx.x / 32] = {};
  }
}

// In debug mode, a call's operands lie on the stack, and their address stands in for the element.
template <u32 bytes>
struct OperandFrame {
  u64 element;
  Values<bytes> values;
};
inline constexpr u64 kFrameTag = 1ULL << 63;

CCCL_RT_INLINE void report_place(Report& report, u64 element) {
  if (kDebug && (element & kFrameTag) != 0) {
    const auto& frame =
        *static_cast<const OperandFrame<8>*>(__cvta_local_to_generic(static_cast<u32>(element)));
    element = frame.element;
    const auto* const from = reinterpret_cast<const u64*>(&frame.values);
#pragma unroll 1
    for (u32 i = 0; i <= frame.values.count * frame.values.stride / 8U; ++i) {
      reinterpret_cast<u64*>(&report.values)[i] = from[i];
    }
  }
  report.place.element = element;
  if (!kMarksRanges || element != 0) return;
  const RangeMark& range =
      thread_ranges != nullptr ? thread_ranges[threadIdx.x] : warp_ranges[threadIdx.x / 32];
  report.place = {0, range.begin, range.end, range.segment.read()};
}

}  // namespace cccl_rt
