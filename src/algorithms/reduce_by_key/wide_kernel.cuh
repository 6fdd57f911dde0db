// Reduce by key with wide values. A compaction of the keys notes where each run starts, and the
// runs are then folded as segments.
#pragma once

#include "device/compaction.cuh"
#include "device/wide/ragged.cuh"

namespace cccl_rt {

using KeysIn = type_of::d_keys_in;
using KeysOut = type_of::d_keys_out;
using ValuesIn = type_of::d_values_in;
using ValuesOut = type_of::d_values_out;

extern "C" __global__ void __launch_bounds__(Tuning::kThreads, Tuning::kMinBlocks)
    cccl_rt_compact(Run run, CompactionArgs args, type_of::equality_op equal, type_of::reduction_op,
                    KeysIn keys_in, ValuesIn, KeysOut keys_out, ValuesOut,
                    type_of::d_num_runs_out num_runs) {
  using Tile = Compaction<Tuning>;
  __shared__ Tile::Column<KeysIn::Value> keys;
  __shared__ Tile::Ranking<1> ranking;
  watch(run, false);
  const Tile tile(run, args);
  tile.look_back<Counts<1>>().prefetch();
  const Tile::Part kept =
      tile.rank(ranking, {tile.load_and_mark_heads(keys, keys_in, equal)}).of[0];
  tile.write(keys_out, slot_of::d_keys_out, keys, kept);
  for (u32 i = threadIdx.x; i < kept.count; i += Tile::kThreads) {
    args.starts[1 + kept.offset + i] = tile.first + kept.list[i];
  }

  if (!tile.finishes()) return;
  args.starts[0] = smaller(kept.end(), args.limits[slot_of::d_values_out]);
  args.starts[1 + kept.end()] = run.n;
  tile.finish(num_runs, slot_of::d_num_runs_out,
              {{slot_of::d_keys_out, kept.end()}, {slot_of::d_values_out, kept.end()}});
}

struct RunList {
  const u64* starts;

  CCCL_RT_INLINE u64 count() const { return starts[0]; }
  CCCL_RT_INLINE bool get(u64 index, Segment& segment) const {
    segment = {starts[1 + index], starts[2 + index] - starts[1 + index]};
    return true;
  }
  static CCCL_RT_INLINE SegmentMark mark(u64) { return {}; }
};

using Runs = Ragged<WideLanes<ValuesOut::Value, type_of::reduction_op, Tuning>, RunList>;
inline constexpr const ValuesOut::Value* kNoInit = nullptr;

extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_wide_segments(Run run, RaggedArgs args, type_of::equality_op, type_of::reduction_op op,
                          KeysIn, ValuesIn in, KeysOut, ValuesOut out) {
  Runs{run, args, {args.starts}}.fold_segments(op, in, out, kNoInit);
}

extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_fold_wide_pieces(Run run, RaggedArgs args, type_of::equality_op,
                             type_of::reduction_op op, KeysIn, ValuesIn in, KeysOut,
                             ValuesOut out) {
  Runs{run, args, {args.starts}}.fold_pieces(op, in, out, kNoInit);
}

}  // namespace cccl_rt
