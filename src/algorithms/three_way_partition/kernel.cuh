// Three-way partition. Two counts go through the look-back, and the third follows from them.
#pragma once

#include "device/compaction.cuh"

namespace cccl_rt {

extern "C" __global__ void __launch_bounds__(Tuning::kThreads, Tuning::kMinBlocks)
    cccl_rt_compact(Run run, CompactionArgs args, type_of::select_first_part_op is_first,
                    type_of::select_second_part_op is_second, type_of::d_in in,
                    type_of::d_first_part_out first_out, type_of::d_second_part_out second_out,
                    type_of::d_unselected_out rest_out, type_of::d_num_selected_out num_selected) {
  using Tile = Compaction<Tuning>;
  using Element = type_of::d_in::Value;
  __shared__ Tile::Column<Element> elements;
  __shared__ Tile::Ranking<2> ranking;
  watch(run, false);
  const Tile tile(run, args);
  tile.look_back<Counts<2>>().prefetch();
  tile.load_column(elements, in);
  tile.finish_loads();

  u32 masks[2] = {};
  tile.for_each_item(elements, [&](const Element& element, u32 i) {
    if (apply(run, tile.index_of(i), is_first, element)) {
      masks[0] |= 1U << i;
    } else if (apply(run, tile.index_of(i), is_second, element)) {
      masks[1] |= 1U << i;
    }
  });
  const auto parts = tile.rank<true>(ranking, masks);
  tile.write(first_out, slot_of::d_first_part_out, elements, parts.of[0]);
  tile.write(second_out, slot_of::d_second_part_out, elements, parts.of[1]);
  tile.write(rest_out, slot_of::d_unselected_out, elements, parts.rest);

  if (!tile.finishes()) return;
  tile.finish<2>(num_selected, slot_of::d_num_selected_out,
                 {{slot_of::d_first_part_out, parts.of[0].end()},
                  {slot_of::d_second_part_out, parts.of[1].end()},
                  {slot_of::d_unselected_out, parts.rest.end()}});
}

}  // namespace cccl_rt
