// An exclusive scan across a block, in operand order and with no identity.
#pragma once

#include "device/warp.cuh"

namespace cccl_rt {

template <class T, u32 threads>
struct BlockScan {
  static constexpr u32 kWarps = threads / 32;
  T warp_totals[kWarps];  // the object lives in shared memory

  struct Result {
    Accumulator<T> before;  // this thread
    T total;
  };

  // Only the first `count` threads, at least one, have a value. Also a barrier.
  template <class Op>
  CCCL_RT_INLINE Result scan(const T& value, u32 count, Op& op) {
    const u32 lanes = count_within(warp_id() * 32, count, 32);
    const T through_lane = warp_inclusive_scan(value, lanes, op);
    const T before_lane = shuffle(through_lane, lane_id() - 1);
    if (lane_id() + 1 == lanes) warp_totals[warp_id()] = through_lane;
    sync_block();

    Result result;
    result.total = warp_totals[0];
    if (warp_id() != 0) result.before.add(result.total, op);
#pragma unroll(sizeof(T) <= 16 ? kWarps : 1)
    for (u32 warp = 1; warp < kWarps; ++warp) {
      if (warp * 32 < count) result.total = op(result.total, warp_totals[warp]);
      if (warp < warp_id()) result.before.value = result.total;
    }
    if (lane_id() != 0 && lane_id() < lanes) result.before.add(before_lane, op);
    return result;
  }
};

}  // namespace cccl_rt
