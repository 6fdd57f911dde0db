// Each block keeps the first levels of the search in shared memory, as a tree in breadth-first
// order, which spreads a warp's probes over the banks. Every search takes the same number of steps,
// so lanes stay together and a thread has several in flight.
#pragma once

#include "algorithms/binary_search/args.cuh"
#include "device/iterators.cuh"
#include "device/warp.cuh"

namespace cccl_rt {

using Operand = type_of::d_data::Value;
inline constexpr u32 kThreads = Tuning::kThreads;
// For a thread at a time. A mark costs as much as a step in the tree, so with checks a thread has
// one search to mark, and the launch has more threads.
inline constexpr u32 kSearches = kChecked ? 1 : Tuning::kSearches;
using Mark = ElementMark<type_of::op>;

extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_search(Run run, SearchArgs args, type_of::op op, type_of::d_data data,
                   type_of::d_values values, type_of::d_out out) {
  // Node 0 is the last element. Past the data's end, that stands in for every element.
  __shared__ Operand tree[1U << Tuning::kLevels];
  watch(run, false);
  const auto element = [&](u64 position) { return data.read(smaller(position, run.n - 1)); };
  const u32 leaves = 1U << args.levels;
#pragma unroll(sizeof(Operand) <= 16 ? 4 : 1)
  for (u32 node = threadIdx.x; node < leaves && run.n != 0; node += kThreads) {
    const u32 depth = 31 - __clz(node);
    const u32 rank =
        node == 0 ? leaves : (2 * node + 1 - (2U << depth)) << (args.levels - 1 - depth);
    tree[node] = element(rank * args.bucket - 1);
  }
  sync_block();

#pragma unroll 1
  for (u64 first = u64{blockIdx.x} * kThreads * kSearches + threadIdx.x; first < args.values;
       first += u64{gridDim.x} * kThreads * kSearches) {
    // The last tile repeats a thread's first search in place of those that it lacks.
    const auto exists = [&](u32 i) { return first + i * kThreads < args.values; };
    const u64 marked = element_of(slot_of::d_values, first);
    Operand sought[kSearches];
    const auto precedes = [&](const Operand& splitter, u32 i) {
      return Tuning::kUpper ? !op(sought[i], splitter) : op(splitter, sought[i]);
    };
    u32 nodes[kSearches];
    u64 bounds[kSearches] = {};
    if (run.n != 0) {
#pragma unroll
      for (u32 i = 0; i < kSearches; ++i) {
        sought[i] = load<Operand>(values, exists(i) ? first + i * kThreads : first);
        nodes[i] = 1;
      }
      {
        const Mark mark(marked);
#pragma unroll(kChecked && sizeof(Operand) <= 8 ? 2 : 1)
        for (u32 level = 0; level < args.levels; ++level) {
          Operand probed[kSearches];
#pragma unroll
          for (u32 i = 0; i < kSearches; ++i) probed[i] = tree[nodes[i]];
#pragma unroll
          for (u32 i = 0; i < kSearches; ++i) nodes[i] = 2 * nodes[i] + precedes(probed[i], i);
        }
      }
#pragma unroll
      for (u32 i = 0; i < kSearches; ++i) bounds[i] = (nodes[i] - leaves) * args.bucket;
#pragma unroll 1
      for (u64 candidates = args.bucket; candidates > 1; candidates -= candidates / 2) {
        const u64 half = candidates / 2;
        Operand probed[kSearches];
#pragma unroll
        for (u32 i = 0; i < kSearches; ++i) probed[i] = element(bounds[i] + half - 1);
        const Mark mark(marked);
#pragma unroll
        for (u32 i = 0; i < kSearches; ++i) bounds[i] += precedes(probed[i], i) ? half : 0;
      }
      const Mark mark(marked);
#pragma unroll
      for (u32 i = 0; i < kSearches; ++i) {
        bounds[i] = precedes(tree[0], i) ? run.n : smaller(bounds[i], run.n);
      }
    }
#pragma unroll
    for (u32 i = 0; i < kSearches; ++i) {
      if (exists(i)) store(out, first + i * kThreads, bounds[i]);
    }
  }
}

}  // namespace cccl_rt
