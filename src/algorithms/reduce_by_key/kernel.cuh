// Reduce by key: a compaction of the runs' heads, whose scan is also a segmented scan of the
// values. Each head's value is replaced by the total of the run before it, so that one list of
// heads gathers both columns, the totals one place behind the keys.
#pragma once

#include "device/compaction.cuh"

namespace cccl_rt {

using Value = type_of::d_values_out::Value;

// Of a stretch of the input: its heads, and the fold of the values from the last of them on.
template <class Count>
struct Runs {
  Count heads;
  Value open;
};

struct JoinRuns {
  type_of::reduction_op& op;

  template <class Count>
  CCCL_RT_INLINE Runs<Count> operator()(const Runs<Count>& left, const Runs<Count>& right) const {
    Runs<Count> both;
    both.heads = left.heads + right.heads;
    if (right.heads == 0) {
      both.open = op(left.open, right.open);
    } else {
      both.open = right.open;
    }
    return both;
  }
};

extern "C" __global__ void __launch_bounds__(Tuning::kThreads, Tuning::kMinBlocks)
    cccl_rt_compact(Run run, CompactionArgs args, type_of::equality_op equal,
                    type_of::reduction_op op, type_of::d_keys_in keys_in,
                    type_of::d_values_in values_in, type_of::d_keys_out keys_out,
                    type_of::d_values_out values_out, type_of::d_num_runs_out num_runs) {
  using Tile = Compaction<Tuning>;
  __shared__ Tile::Column<type_of::d_keys_in::Value> keys;
  __shared__ Tile::Column<Value> values;
  __shared__ Tile::List list;
  __shared__ BlockScan<Runs<u32>, Tile::kThreads> block_scan;
  __shared__ LookBack<Runs<u64>, Tile::kThreads>::Shared looked_back;
  watch(run, false);
  const Tile tile(run, args);
  if (run.n == 0) {
    if (tile.finishes()) store(num_runs, 0, u64{0});
    return;
  }
  const auto look_back = tile.look_back<Runs<u64>>();
  look_back.prefetch();
  tile.load_column(values, values_in);
  const u32 heads = tile.load_and_mark_heads(keys, keys_in, equal);

  // Fold within threads. The first head of each still lacks what earlier threads add.
  mark_warp_range({tile.first, tile.first + tile.count});
  Runs<u32> own;
  own.heads = __popc(heads);
  tile.for_each_item<true>(values, [&](Value& value, u32 i) {
    if (i == 0) {
      own.open = value;
    } else if ((heads >> i & 1) != 0) {
      exchange(own.open, value);
    } else {
      own.open = op(own.open, value);
    }
  });

  JoinRuns join{op};
  const auto scanned = block_scan.scan(own, ceil_div(tile.count, Tile::kItems), join);
  const Runs<u64> total{scanned.total.heads, scanned.total.open};
  if (threadIdx.x == 0) look_back.post_tile(total);
  tile.list_marked(heads, list + (scanned.before.started ? scanned.before.value.heads : 0));
  mark_warp_range({0, tile.first + tile.count});
  const auto earlier = look_back.earlier_tiles(looked_back, total, join);

  if (heads != 0) {
    Accumulator<Runs<u64>> before = earlier;
    if (scanned.before.started) {
      before.add({scanned.before.value.heads, scanned.before.value.open}, join);
    }
    Value& head = values.at[tile.begin + __ffs(heads) - 1];
    if (before.started) head = (heads & 1) != 0 ? before.value.open : op(before.value.open, head);
  }
  sync_block();

  const Tile::Part kept{list, scanned.total.heads, earlier.started ? earlier.value.heads : 0};
  const u32 skipped = blockIdx.x == 0;  // no run ends at the input's first head
  tile.write(keys_out, slot_of::d_keys_out, keys, kept);
  tile.write(values_out, slot_of::d_values_out, values,
             {list + skipped, kept.count - skipped, kept.offset + skipped - 1});

  if (!tile.finishes()) return;
  Accumulator<Runs<u64>> all = earlier;
  all.add(total, join);
  if (kept.end() <= args.limits[slot_of::d_values_out]) {
    store(values_out, kept.end() - 1, all.value.open);
  }
  tile.finish(num_runs, slot_of::d_num_runs_out,
              {{slot_of::d_keys_out, kept.end()}, {slot_of::d_values_out, kept.end()}});
}

}  // namespace cccl_rt
