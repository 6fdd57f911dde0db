// For: the operator gets each element's own address, or a copy of what an iterator reads.
#pragma once

#include "device/iterators.cuh"
#include "device/warp.cuh"

namespace cccl_rt {

template <class Data>
CCCL_RT_INLINE void visit(type_of::op& op, const Data& data, u64 index) {
  if constexpr (Data::is_pointer) {
    call_at(element_of(0, index), op, data.data + index);
  } else {
    auto copy = data.read(index);
    call_at(element_of(0, index), op, &copy);
  }
}

extern "C" __global__ void __launch_bounds__(Tuning::kThreads)
    cccl_rt_map(Run run, type_of::op op, type_of::d_data data) {
  constexpr u32 kRows = Tuning::kRows;
  constexpr u32 kTile = Tuning::kThreads * kRows;
  watch(run, false);
  // A short input comes with a thread for each element.
  const u32 tile = u64{gridDim.x} * Tuning::kThreads >= run.n ? Tuning::kThreads : kTile;
  const u64 first = u64{blockIdx.x} * tile + threadIdx.x;
  // With no test between the calls, the compiler can start all their loads together.
  if (tile == kTile && first + (kRows - 1) * Tuning::kThreads < run.n) {
#pragma unroll
    for (u32 row = 0; row < kRows; ++row) visit(op, data, first + row * Tuning::kThreads);
  } else {
#pragma unroll 1
    for (u64 i = first; i < smaller(first + tile, run.n); i += Tuning::kThreads) visit(op, data, i);
  }
}

}  // namespace cccl_rt
