// Applies a function to wide elements in shared memory, which the whole warp fills and empties.
// Tuning has kLanes, the lanes that work, and kLaneItems, the adjacent elements for each.
#pragma once

#include "device/operators.cuh"
#include "device/wide/stage.cuh"

namespace cccl_rt {

template <class Tuning>
struct WideMap {
  static constexpr u32 kItems = Tuning::kLaneItems;

  // The whole warp calls this.
  template <class Visit>
  static CCCL_RT_INLINE void for_each_item(Stretch own, Visit visit) {
#pragma unroll 1
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 8
    // These assemblers crash if lanes leave at different times from a loop that can throw.
    for (u32 i = 0; __any_sync(kAllLanes, i < own.count); ++i) {
      if (i < own.count) visit(i);
    }
#else
    for (u32 i = 0; i < own.count; ++i) visit(i);
#endif
  }

  template <class Iterator, class T = typename Iterator::Value>
  struct Column : Stage<sizeof(T), alignof(T), Tuning::kLanes, kItems> {
    CCCL_RT_INLINE T& operator[](u32 i) { return *this->template slot<T>(i); }

    CCCL_RT_INLINE void read(const Iterator& in, Stretch own) {
      if constexpr (Iterator::is_pointer) {
        this->fetch(in.data, own);
      } else {
        for_each_item(own, [&](u32 i) { load_into((*this)[i], in, own.first + i); });
      }
    }

    CCCL_RT_INLINE void write(const Iterator& out, Stretch own) {
      if constexpr (Iterator::is_pointer) {
        this->deliver(out.data, own);
      } else {
        for_each_item(own, [&](u32 i) { store(out, own.first + i, (*this)[i]); });
      }
    }
  };

  // Distinct for each `slot`.
  template <u32 slot, class Iterator>
  static CCCL_RT_INLINE Column<Iterator>& column() {
    __shared__ Column<Iterator> shared;
    return shared;
  }

  template <u32 slot, class Iterator>
  static CCCL_RT_INLINE Column<Iterator>& read(const Iterator& in, Stretch own) {
    column<slot, Iterator>().read(in, own);
    return column<slot, Iterator>();
  }

  static CCCL_RT_INLINE Stretch own_of(u64 n) {
    const u64 first = (u64{blockIdx.x} * Tuning::kLanes + lane_id()) * kItems;
    return {first, lane_id() < Tuning::kLanes ? count_within(first, n, kItems) : 0};
  }

  // out[i] = op(inputs[i]...), for columns that have been read.
  template <class Op, class Out, class... Inputs>
  static CCCL_RT_INLINE void write(const Out& out, Stretch own, Op& op, Inputs&... inputs) {
    Column<Out>& results = column<kMostIterators, Out>();
    for_each_item(own, [&](u32 i) {
      const ElementMark<Op> mark(element_of(0, own.first + i));
      call_into(op, results[i], inputs[i]...);
    });
    results.write(out, own);
  }
};

}  // namespace cccl_rt
