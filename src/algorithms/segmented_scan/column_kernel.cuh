// Scans chunks of columns. The totals of the chunks, if there are several, are scanned already.
#pragma once

#include "device/columns.cuh"
#include "device/tile_scan.cuh"

namespace cccl_rt {

#if !CCCL_RT_HAS_OFFSETS
extern "C" __global__ void __launch_bounds__(kColumnThreads)
    cccl_rt_scan_columns(Run run, ColumnArgs args, Op op, type_of::d_in in, type_of::d_out out,
                         Operand init) {
  follow_previous_kernel();
  watch<kColumnThreads>(run, true);
  const ColumnChunk<Operand> chunk(args);
  if (chunk.number >= args.threads) return;
  chunk.mark(args, false);
  Accumulator<Operand> running;
  if (args.has_init) running.add(init, op);
  if (!chunk.is_first)
    running.add(static_cast<Operand*>(args.totals)[chunk.number - args.inner], op);

  const auto scan = [&](const auto& from, const auto& to) {
    chunk.for_each_batch(from, [&](const auto& values, u32 count, u64 position) {
#pragma unroll
      for (u32 i = 0; i < ColumnChunk<Operand>::kLoads; ++i) {
        if (i >= count) break;
        Operand item = convert<Operand>(values[i]);
        scan_item(item, running, args.is_inclusive, op);
        store(to, position + i * chunk.stride, item);
      }
    });
  };
  const Pointer<Operand> values{static_cast<Operand*>(args.values)};
  values.data != nullptr ? scan(values, values) : scan(in, out);
}
#endif

}  // namespace cccl_rt
