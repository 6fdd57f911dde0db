// Reads and checks segments, 32 at a time for each warp, and deals the elements of short ones out
// to its lanes. Expects CCCL_RT_HAS_OFFSETS.
#pragma once

#include "device/iterators.cuh"
#include "device/segment_args.cuh"
#include "device/warp.cuh"

namespace cccl_rt {

struct Segment {
  u64 start;
  u64 length;
};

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

// Calls visit(first, own, exists) with the whole warp. Lane i has segment first + i, which `exists`
// unless it is past the last or at fault. One that does not exist has no elements.
template <class Visit>
CCCL_RT_INLINE void for_each_batch(const Run& run, const SegmentArgs& args, const Starts& starts,
                                   const Ends& ends, bool may_be_empty, Visit visit) {
  const u64 first = (u64{blockIdx.x} * (blockDim.x / 32) + uniform_warp_id()) * args.per_warp;
  const u32 count = count_within(first, args.count, args.per_warp);
  Starts::Value next_start = 0;
  Ends::Value next_end = 0;
  const auto fetch = [&](u32 at) {
    if (!kHasOffsets || at >= count) return;
    next_start = starts.read(first + at);
    next_end = ends.read(first + at);
  };
  fetch(lane_id());
#pragma unroll 1
  for (u32 done = 0; done < count; done += 32) {
    const u64 segment = first + done + lane_id();
    // A negative offset becomes a huge one.
    const u64 start = kHasOffsets ? static_cast<u64>(next_start) : segment * args.length;
    const u64 end = kHasOffsets ? static_cast<u64>(next_end) : start + args.length;
    fetch(done + 32 + lane_id());
    bool exists = done + lane_id() < count;
    if constexpr (kHasOffsets) {
      // With no input at all, an empty segment may lie anywhere.
      const bool is_outside = larger(start, end) > args.limit &&
                              (args.limit != 0 || start < end || static_cast<i64>(start) < 0);
      if (exists && (is_outside || (!may_be_empty && end <= start))) {
        exists = false;
        if (claim_data_report(run)) {
          run.report->witness.position[0] = segment;
          run.report->witness.position[1] = start;
          run.report->witness.position[2] = end;
          run.report->numbers[0] = args.limit;
          run.report->numbers[1] = args.is_open;
          send_report(run, describe(is_outside ? Fault::offsets : Fault::empty_segment));
        }
      }
      sync_warp();
    }
    visit(first + done, Segment{start, exists && start < end ? end - start : 0}, exists);
  }
}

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
};

// Cuts each lane's segment into shares of `share_length` elements, whose bases are multiples of
// `pack`, and calls visit(share) with the whole warp until all are done. A round holds whole
// segments, unless one needs more than 32 lanes, so how a segment is cut depends on it alone.
template <u32 pack, class Visit>
CCCL_RT_INLINE void for_each_round(u64 start, u32 length, u32 share_length, Visit visit) {
  const u32 own_skip = start % pack;
  const u32 own_extent = length != 0 ? own_skip + length : 0;
  const u32 shares = ceil_div(own_extent, share_length);
  const bool is_direct = __all_sync(kAllLanes, shares <= 1);
  u32 through = 0;
  u32 total = __any_sync(kAllLanes, shares != 0);
  if (!is_direct) {
    Sum sum;
    through = warp_inclusive_scan(shares, 32, sum);
    total = shuffle(through, 31);
  }
#pragma unroll 1
  for (u32 done = 0; done < total;) {
    Share share{start - own_skip, own_skip, own_extent, lane_id(), own_extent, 0, false, true};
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
      const u64 owner_start = shuffle(start, share.owner);
      const bool is_due = id < total && (end_id <= done + 32 || first_id <= done);
      const u32 offset = (id - first_id) * share_length;
      share.base = owner_start - owner_start % pack + offset;
      share.skip = offset == 0 ? owner_start % pack : 0;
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
