// A lane's share of a segment, in registers.
#pragma once

#include "device/segments.cuh"

namespace cccl_rt {

// Whole packs move as one access each. Nothing outside the share is touched.
template <class Value, u32 pack, u32 packs>
struct Held {
  static constexpr u32 kLength = pack * packs;
  Value at[kLength];

  static CCCL_RT_INLINE bool holds(const Share& share, u32 i) {
    return (i >= pack || i >= share.skip) && i < share.stop;
  }

  template <class Input>
  CCCL_RT_INLINE void load(const Input& in, const Share& share) {
    // Otherwise the compiler keeps these registers from one round to the next.
    *this = {};
#pragma unroll
    for (u32 first = 0; first < kLength; first += pack) {
      if (first >= share.stop) break;
      if constexpr (Input::is_pointer && pack > 1) {
        using Loaded = Pack<Value, pack>;
        if (reinterpret_cast<u64>(in.data) % sizeof(Loaded) == 0 && holds(share, first) &&
            first + pack <= share.stop) {
          const auto loaded = load_pack<Loaded>(in.data + share.base + first);
#pragma unroll
          for (u32 i = 0; i < pack; ++i) at[first + i] = loaded.at[i];
          continue;
        }
      }
#pragma unroll
      for (u32 i = first; i < first + pack; ++i) {
        if (holds(share, i)) at[i] = in.read(share.base + i);
      }
    }
  }

  // Calls visit(i, is_first) for each element, in order. The whole warp calls this.
  template <class Visit>
  static CCCL_RT_INLINE void for_each(const Share& share, Visit visit) {
    // Around a call that can throw, each test below is a further branch.
    constexpr u32 kStep = pack > 1 ? pack : kLength;
    if (kMarksRanges && kLength > 1 &&
        __all_sync(kAllLanes, share.stop == 0 || (share.skip | share.stop % kStep) == 0)) {
#pragma unroll
      for (u32 i = 0; i < kLength; ++i) {
        if (i % kStep == 0 && i >= share.stop) break;
        visit(i, i == 0);
      }
      return;
    }
#pragma unroll
    for (u32 i = 0; i < kLength; ++i) {
      if (i % pack == 0 && i >= share.stop) break;
      if (holds(share, i)) visit(i, i == 0 || (i < pack && i == share.skip));
    }
  }

  // The whole warp calls this. Gives the fold of this round's shares of the lane's segment, up to
  // and including its own.
  template <class Operand, class Op>
  CCCL_RT_INLINE Operand fold_through(const Share& share, Op& op) const {
    Operand total;
    for_each(share, [&](u32 i, bool is_first) {
      if (is_first) {
        total = convert<Operand>(at[i]);
      } else {
        total = op(total, convert<Operand>(at[i]));
      }
    });
#pragma unroll 1
    for (u32 distance = 1; __any_sync(kAllLanes, distance <= share.before); distance *= 2) {
      const Operand left = shuffle(total, lane_id() - distance);
      if (distance <= share.before) total = op(left, total);
    }
    return total;
  }
};

}  // namespace cccl_rt
