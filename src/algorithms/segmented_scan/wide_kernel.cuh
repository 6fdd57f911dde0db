// Segmented scan of wide elements, with offsets.
#pragma once

#include "device/wide/operand.cuh"
#include "device/wide/ragged.cuh"

namespace cccl_rt {

using Scanned = Ragged<Lanes, OffsetList>;

extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_wide_segments(Run run, RaggedArgs args, type_of::op op, In in, Out out, Starts starts,
                          Ends ends, const __grid_constant__ Init init) {
  const Scanned segments{run, args, {{run, args.segments, starts, ends, true}}};
  segments.start();
  Lanes::use(op, [&](Lanes& lanes) {
    segments.for_each_segment([&](u64, Stretch stretch, u32 group, bool) {
      lanes.scan<In, Out>({in}, stretch, group, {seed(init, args.has_init)}, {out},
                          args.is_inclusive);
    });
  });
}

extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_fold_wide_pieces(Run run, RaggedArgs args, type_of::op op, In in, Out out,
                             Starts starts, Ends ends) {
  const Scanned segments{run, args, {{run, args.segments, starts, ends}}};
  segments.fold_pieces(op, in, out, static_cast<const Operand*>(nullptr));
  if (blockIdx.x == 0 && threadIdx.x == 0 && segments.is_queue_full()) {
    report_data_fault(run, Fault::overlap, 0, 0);
  }
}

extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_scan_wide_pieces(Run run, RaggedArgs args, type_of::op op, In in, Out out,
                             Starts starts, Ends ends, const __grid_constant__ Init init) {
  const Scanned segments{run, args, {{run, args.segments, starts, ends}}};
  segments.start();
  Lanes::use(op, [&](Lanes& lanes) {
    segments.for_each_task(true, [&](const Scanned::Task& task) {
      const bool of_input = task.buffer == nullptr;
      Seeds<Operand> seeds{seed(init, of_input && args.has_init)};
      if (!task.is_first) seeds.carry = static_cast<Operand*>(args.totals) + (task.slot - 1);
      lanes.scan<In, Out>({in, task.buffer}, task.stretch, Lanes::kLanes, seeds, {out, task.buffer},
                          !of_input || args.is_inclusive);
    });
  });
}

}  // namespace cccl_rt
