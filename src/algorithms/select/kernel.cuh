// Select, by a predicate or by flags.
#pragma once

#include "device/compaction.cuh"

namespace cccl_rt {

using Tile = Compaction<Tuning>;
using Element = type_of::d_in::Value;

CCCL_RT_INLINE void keep_marked(const Tile& tile, const Tile::Column<Element>& elements, u32 mask,
                                const type_of::d_out& out,
                                const type_of::d_num_selected_out& num_selected) {
  __shared__ Tile::Ranking<1> ranking;
  const Tile::Part kept = tile.rank(ranking, {mask}).of[0];
  tile.write(out, slot_of::d_out, elements, kept);
  if (tile.finishes()) {
    tile.finish(num_selected, slot_of::d_num_selected_out, {{slot_of::d_out, kept.end()}});
  }
}

#ifdef CCCL_RT_FLAGGED
extern "C" __global__ void __launch_bounds__(Tuning::kThreads, Tuning::kMinBlocks)
    cccl_rt_compact(Run run, CompactionArgs args, type_of::d_in in, type_of::d_flags in_flags,
                    type_of::d_out out, type_of::d_num_selected_out num_selected) {
  using Flag = type_of::d_flags::Value;
  __shared__ Tile::Column<Element> elements;
  __shared__ Tile::Column<Flag> flags;
  watch(run, false);
  const Tile tile(run, args);
  tile.look_back<Counts<1>>().prefetch();
  tile.load_column(elements, in);
  tile.load_column(flags, in_flags);
  tile.finish_loads();
  const u32 mask = tile.mark(flags, [](Flag flag, u32) { return widen(flag) != 0; });
  keep_marked(tile, elements, mask, out, num_selected);
}
#else
extern "C" __global__ void __launch_bounds__(Tuning::kThreads, Tuning::kMinBlocks)
    cccl_rt_compact(Run run, CompactionArgs args, type_of::op op, type_of::d_in in,
                    type_of::d_out out, type_of::d_num_selected_out num_selected) {
  __shared__ Tile::Column<Element> elements;
  watch(run, false);
  const Tile tile(run, args);
  tile.look_back<Counts<1>>().prefetch();
  tile.load_column(elements, in);
  tile.finish_loads();
  const u32 mask = tile.mark(elements, [&](const Element& element, u32 i) {
    return apply(run, tile.index_of(i), op, element);
  });
  keep_marked(tile, elements, mask, out, num_selected);
}
#endif

}  // namespace cccl_rt
