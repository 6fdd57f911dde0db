// Reads and checks segments, 32 at a time for each warp, and deals the elements of short ones out
// to its lanes. Expects CCCL_RT_HAS_OFFSETS.
#pragma once

#include "device/hardware.cuh"
#include "device/iterators.cuh"
#include "device/segment_args.cuh"
#include "device/warp.cuh"

namespace cccl_rt {

struct Segment {
  u64 start;
  u64 length;

  CCCL_RT_INLINE u64 end() const { return start + length; }
};

// In a kernel that reads the segments.
CCCL_RT_INLINE void mark_segment(u64 index, Segment segment) {
  mark_thread_range<kBatchThreads>({segment.start, segment.end(), SegmentMark::of(index)});
}

inline constexpr bool kHasOffsets = CCCL_RT_HAS_OFFSETS;
#if CCCL_RT_HAS_OFFSETS
using Starts = type_of::start_offset_in;
using Ends = type_of::end_offset_in;
#else
using Starts = Pointer<u64>;  // never read
using Ends = Pointer<u64>;
#endif

struct Sum {
  template <class T>
  CCCL_RT_INLINE T operator()(T left, T right) const {
    return left + right;
  }
};

struct Segments {
  const Run& run;
  const SegmentArgs& args;
  const Starts& starts;
  const Ends& ends;
  bool may_be_empty;

  struct Offsets {
    Starts::Value start;
    Ends::Value end;
  };

  CCCL_RT_INLINE Offsets read(u64 index) const {
    if constexpr (kHasOffsets) {
      return {starts.read(index), ends.read(index)};
    } else {
      return {static_cast<Starts::Value>(index * args.length),
              static_cast<Ends::Value>((index + 1) * args.length)};
    }
  }

  // Fills in `segment`, or reports its offsets and returns false.
  CCCL_RT_INLINE bool check(u64 index, Offsets offsets, Segment& segment) const {
    // A negative offset becomes a huge one.
    const auto start = static_cast<u64>(offsets.start);
    const auto end = static_cast<u64>(offsets.end);
    if (kHasOffsets && (larger(start, end) > args.limit || (!may_be_empty && end <= start))) {
      // With no input at all, an empty segment may lie anywhere.
      const bool is_outside = larger(start, end) > args.limit &&
                              (args.limit != 0 || start < end || static_cast<i64>(start) < 0);
      if (!is_outside && may_be_empty) return true;
      if (claim_data_report(run)) {
        run.report->witness.position[0] = index;
        run.report->witness.position[1] = start;
        run.report->witness.position[2] = end;
        run.report->numbers[0] = args.limit;
        run.report->numbers[1] = args.is_open;
        send_report(run, describe(is_outside ? Fault::offsets : Fault::empty_segment));
      }
      return false;
    }
    segment = {start, start < end ? end - start : 0};
    return true;
  }

  CCCL_RT_INLINE u64 first_of_warp() const {
    return (u64{blockIdx.x} * (kBatchThreads / 32) + uniform_warp_id()) * args.per_warp;
  }

  // Calls visit(first, own, exists) with the whole warp, for each of its batches. Lane i has
  // segment first + i, which `exists` unless it is past the last or at fault, and then has no
  // elements.
  template <class Input, class Visit>
  CCCL_RT_INLINE void for_each_batch(const Input& in, Visit visit) const {
    const u64 first = first_of_warp();
    const u32 count = count_within(first, args.count, args.per_warp);
    Offsets next{};
    if (lane_id() < count) next = read(first + lane_id());
    const Lookahead lookahead(*this, in, first, count);
#pragma unroll 1
    for (u32 done = 0; done < count; done += 32) {
      const u32 at = done + lane_id();
      const Offsets offsets = next;
      if (at + 32 < count) next = read(first + at + 32);
      lookahead.before_batch(done / 32);
      Segment own{};
      const bool exists = at < count && check(first + at, offsets, own);
      if constexpr (kHasOffsets) sync_warp();
      visit(first + done, own, exists);
    }
  }

 private:
  // A batch of very short segments has too few bytes in flight to keep memory busy. So lane i
  // brings batch i into the L2 cache ahead of time, supposing that its segments are adjacent.
  struct Lookahead {
    static constexpr u32 kBatches = 2;
    static constexpr u32 kMostBytes = 2048;
    const void* from = nullptr;
    u32 bytes = 0;

    template <class Input>
    CCCL_RT_INLINE Lookahead(const Segments& segments, const Input& in, u64 first, u32 count) {
      const u32 own = count_within(32 * lane_id(), count, 32);
      if (kHasOffsets && count > 64 && lane_id() == 0) {
        bring(segments.starts, first, count);
        bring(segments.ends, first, count);
      }
      if constexpr (Input::is_pointer) {
        if (own == 0 || lane_id() == 0) return;
        first += 32 * lane_id();
        const auto start = static_cast<u64>(segments.read(first).start);
        const auto end = static_cast<u64>(segments.read(first + own - 1).end);
        if (start >= end || end > segments.args.limit ||
            (end - start) * sizeof *in.data > kMostBytes)
          return;
        from = in.data + start;
        bytes = (end - start) * sizeof *in.data;
        if (lane_id() < kBatches) prefetch(from, bytes);
      }
    }

    template <class Iterator>
    static CCCL_RT_INLINE void bring(const Iterator& offsets, u64 first, u32 count) {
      if constexpr (Iterator::is_pointer)
        prefetch(offsets.data + first, count * sizeof *offsets.data);
    }

    CCCL_RT_INLINE void before_batch(u32 batch) const {
      if (lane_id() == batch + kBatches) prefetch(from, bytes);
    }
  };
};

// A lane's adjacent elements of one segment, from base + skip up to base + stop.
struct Share {
  u64 base;
  u32 skip;
  u32 stop;        // 0 if the lane has none
  u32 owner;       // the lane whose segment it is
  u32 extent;      // from the base of the segment's first share to its end
  u32 before;      // lanes of the same segment
  bool continues;  // the last lane of the previous round had the same segment
  bool is_last;    // of its segment
  u64 start;       // likewise

  template <u32 pack>
  CCCL_RT_INLINE Segment segment() const {
    return {start, extent - start % pack};
  }
};

// Cuts each lane's segment into shares of `share_length` elements, whose bases are multiples of
// `pack`, and calls visit(share) with the whole warp until all are done. A round holds whole
// segments, unless one needs more than 32 lanes, so how a segment is cut depends on it alone.
template <u32 pack, class Visit>
CCCL_RT_INLINE void for_each_round(u64 start, u32 length, u32 share_length, Visit visit) {
  const u32 own_skip = start % pack;
  const u32 own_extent = length != 0 ? own_skip + length : 0;
  const u32 shares = ceil_div(own_extent, share_length);
  const bool is_direct = __all_sync(kAllLanes, shares <= 1);  // each lane keeps its own segment
  u32 through = 0;
  u32 total = __any_sync(kAllLanes, shares != 0);
  if (!is_direct) {
    Sum sum;
    through = warp_inclusive_scan(shares, 32, sum);
    total = shuffle(through, 31);
  }
#pragma unroll 1
  for (u32 done = 0; done < total;) {
    Share share{
        start - own_skip, own_skip, own_extent, lane_id(), own_extent, 0, false, true, start};
    if (is_direct) {
      done = total;
    } else {
      const u32 id = done + lane_id();
      share.owner = 0;
#pragma unroll
      for (u32 step = 16; step != 0; step /= 2) {
        if (__shfl_sync(kAllLanes, through, share.owner + step - 1) <= id) share.owner += step;
      }
      const u32 first_id = __shfl_sync(kAllLanes, through - shares, share.owner);
      const u32 end_id = __shfl_sync(kAllLanes, through, share.owner);
      share.extent = __shfl_sync(kAllLanes, own_extent, share.owner);
      share.start = shuffle(start, share.owner);
      const bool is_due = id < total && (end_id <= done + 32 || first_id <= done);
      const u32 offset = (id - first_id) * share_length;
      share.base = share.start - share.start % pack + offset;
      share.skip = offset == 0 ? share.start % pack : 0;
      share.stop = is_due ? smaller(share.extent - offset, share_length) : 0;
      share.before = is_due ? id - larger(first_id, done) : 0;
      share.continues = first_id < done;
      share.is_last = id + 1 == end_id;
      done += __popc(__ballot_sync(kAllLanes, is_due));
    }
    visit(share);
  }
}

}  // namespace cccl_rt
