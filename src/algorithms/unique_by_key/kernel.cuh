// Unique by key: keeps the head of each run of equal keys, with its value.
#pragma once

#include "device/compaction.cuh"

namespace cccl_rt {

extern "C" __global__ void __launch_bounds__(Tuning::kThreads, Tuning::kMinBlocks)
    cccl_rt_compact(Run run, CompactionArgs args, type_of::op equal, type_of::d_keys_in keys_in,
                    type_of::d_values_in values_in, type_of::d_keys_out keys_out,
                    type_of::d_values_out values_out, type_of::d_num_selected_out num_selected) {
  using Tile = Compaction<Tuning>;
  constexpr bool kHasValues = !same<type_of::d_values_in::Value, Empty>;
  __shared__ Tile::Column<type_of::d_keys_in::Value> keys;
  __shared__ Tile::Column<type_of::d_values_in::Value> values;
  __shared__ Tile::Ranking<1> ranking;
  watch(run, false);
  const Tile tile(run, args);
  tile.look_back<Counts<1>>().prefetch();
  if constexpr (kHasValues) tile.load_column(values, values_in);
  const u32 heads = tile.load_and_mark_heads(keys, keys_in, equal);
  const Tile::Part kept = tile.rank(ranking, {heads}).of[0];
  tile.write(keys_out, slot_of::d_keys_out, keys, kept);
  if constexpr (kHasValues) tile.write(values_out, slot_of::d_values_out, values, kept);

  if (!tile.finishes()) return;
  tile.finish(
      num_selected, slot_of::d_num_selected_out,
      {{slot_of::d_keys_out, kept.end()}, {slot_of::d_values_out, kHasValues ? kept.end() : 0}});
}

}  // namespace cccl_rt
