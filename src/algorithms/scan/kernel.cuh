// Scan in one launch, with a block for each tile.
#pragma once

#include "algorithms/scan/args.cuh"
#include "device/tile_scan.cuh"

namespace cccl_rt {

// Measured on an H100 and an H200. The first tiles start together, and are not worth a prefetch.
inline constexpr u32 kResidentTiles = (28 << 20) / sizeof(ScanShared);
inline constexpr u32 kPrefetchTiles = (2200 << 10) / sizeof(ScanShared);  // ahead

extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_scan(Run run, ScanArgs args, Op op, type_of::d_in in, type_of::d_out out,
                 Operand init) {
  __shared__ ScanShared shared;
  watch(run, false);
  const u32 per_thread = args.packs * kPack;
  const u64 first = u64{blockIdx.x} * kThreads * per_thread;
  if (blockIdx.x + kPrefetchTiles >= kResidentTiles) {
    prefetch_later_tile<kThreads, kPrefetchTiles>(in, first, kThreads * per_thread, run.n);
  }
  const auto read_init = [&]() -> Operand {
    return Tuning::kFutureInit ? *static_cast<const Operand*>(args.future_init) : init;
  };
  scan_tile(shared, {run, args.cells}, in, out, first,
            count_within(first, run.n, kThreads * per_thread), per_thread, Tuning::kInclusive,
            Tuning::kHasInit, read_init, op);
}

}  // namespace cccl_rt
