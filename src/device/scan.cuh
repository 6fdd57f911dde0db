// Scan in one launch and one pass over memory. A tile waits in shared memory, so that many fit on
// an SM, while its block looks back on two levels at once: at the earlier tiles of its group, and
// at the earlier groups. Both levels combine in a fixed order, so results are the same bits on
// every run. As with any look-back, blocks must start in the order of their indices.
// Expects kThreads, kPacks (at most, for a thread), kStaged, kInclusive, kHasInit, kFutureInit.
#pragma once

#include "device/handoff.cuh"
#include "device/hardware.cuh"
#include "device/iterators.cuh"

namespace cccl_rt {

inline constexpr u32 kWarps = kThreads / 32;
using Operands = Pack<Operand>;
inline constexpr u32 kPack = Operands::kCount;

template <class Iterator>
inline constexpr bool is_plain = same<Iterator, Pointer<Operand>>;

// A warp brings `count` elements from `first` into its part of the tile.
template <class Input>
CCCL_RT_INLINE void load_slice(const Input& in, u64 first, u32 count, Operand* slice) {
  if constexpr (is_plain<Input>) {
    if (fits_vectors(in.data, count * sizeof(Operand))) {
      fetch_together<32>(reinterpret_cast<Vector*>(slice),
                         reinterpret_cast<const Vector*>(in.data + first),
                         count * sizeof(Operand) / 16);
    } else {
      fetch_together<32>(slice, in.data + first, count);
    }
    finish_fetches();
  } else {
#pragma unroll(is_rolled <Operand> ? 1 : 4)
    for (u32 i = lane_id(); i < count; i += 32) slice[i] = load<Operand>(in, first + i);
  }
  sync_warp();
}

template <class Output>
CCCL_RT_INLINE void store_slice(const Output& out, u64 first, u32 count, const Operand* slice) {
  sync_warp();
  if constexpr (is_plain<Output>) {
    deliver_together<32>(out.data + first, slice, count);
  } else {
#pragma unroll(is_rolled <Operand> ? 1 : 4)
    for (u32 i = lane_id(); i < count; i += 32) store(out, first + i, slice[i]);
  }
}

CCCL_RT_INLINE Fold<Operand> reduce_items(const Operand* items, u32 count, Op& op) {
  Fold<Operand> sum;
  u32 i = 0;
  if constexpr (kPack > 1) {
#pragma unroll 2
    for (; i + kPack <= count; i += kPack) {
      const Operands pack = *reinterpret_cast<const Operands*>(items + i);
      Operand value = pack.at[0];
#pragma unroll
      for (u32 j = 1; j < kPack; ++j) value = op(value, pack.at[j]);
      sum.add(value, op);
    }
  }
#pragma unroll 1
  for (; i < count; ++i) sum.add(items[i], op);
  return sum;
}

CCCL_RT_INLINE void scan_item(Operand& item, Fold<Operand>& running, Op& op) {
  const Operand before = running.value;
  running.add(item, op);
  item = kInclusive ? running.value : before;
}

CCCL_RT_INLINE void scan_items(Operand* items, u32 count, Fold<Operand> running, Op& op) {
  u32 i = 0;
  if constexpr (kPack > 1) {
#pragma unroll 2
    for (; i + kPack <= count; i += kPack) {
      Operands pack = *reinterpret_cast<const Operands*>(items + i);
#pragma unroll
      for (u32 j = 0; j < kPack; ++j) scan_item(pack.at[j], running, op);
      *reinterpret_cast<Operands*>(items + i) = pack;
    }
  }
#pragma unroll 1
  for (; i < count; ++i) scan_item(items[i], running, op);
}

// The total of all groups before `group`, in every lane. It starts at the latest total that is
// posted and adds later groups from left to right, which is how that total was made too.
CCCL_RT_INLINE Operand look_back_over_groups(const Run& run, const Cell* groups, u32 group,
                                             Op& op) {
  const bool exists = lane_id() < group;  // lane i watches group - 1 - i
  Operand value;
  Posted seen = posted_nothing;
  u32 totals = 0;
  for (;; pause(run)) {
    if (exists && (seen == posted_nothing || totals == 0)) {
      seen = peek(run, groups, group - 1 - lane_id(), value);
    }
    totals = __ballot_sync(kAllLanes, seen == posted_total);
    const u32 missing = __ballot_sync(kAllLanes, seen == posted_nothing);
    if (totals != 0 && (missing & (totals ^ (totals - 1))) == 0) break;
  }
  Fold<Operand> sum;
#pragma unroll 1
  for (int lane = __ffs(totals) - 1; lane >= 0; --lane) sum.add(shuffle(value, lane), op);
  return sum.value;
}

struct ScanShared {
  alignas(128) Operand tile[kStaged ? kThreads * kPacks * kPack : 1];
  Operand warps[kWarps];  // each warp's sum, then all that precedes it within the group
  Operand before_group;
};

extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_scan(Run run, ScanArgs args, Op op, In in, Out out, Operand init) {
  __shared__ ScanShared shared;
  watch(run, false);

  const u32 lane = lane_id();
  const u32 warp = warp_id();
  const u32 each = args.packs * kPack;
  const u64 tile_first = u64{blockIdx.x} * kThreads * each;
  const u32 tile_count = count_within(tile_first, run.n, kThreads * each);
  const u64 first = tile_first + warp * 32 * each;
  const u32 count = count_within(warp * 32 * each, tile_count, 32 * each);
  const u32 mine = count_within(lane * each, count, each);
  const u32 group = blockIdx.x / kScanGroup;
  const u32 place = blockIdx.x % kScanGroup;
  const bool is_last_tile = blockIdx.x + 1 == gridDim.x;

  // Load. An element too wide for shared memory stays with its thread.
  Operand own;
  Operand* const slice = shared.tile + (kStaged ? warp * 32 * each : 0);
  Operand* const items = kStaged ? slice + lane * each : &own;
  if constexpr (kStaged) {
    if (count != 0) load_slice(in, first, count, slice);
  } else {
    if (mine != 0) own = load<Operand>(in, first + lane);
  }

  // Sum within threads, then within warps. The very first thread takes in init.
  Fold<Operand> sum = reduce_items(items, mine, op);
  Fold<Operand> running;
  if (kHasInit && blockIdx.x == 0 && threadIdx.x == 0) {
    running.value = kFutureInit ? *static_cast<const Operand*>(args.future_init) : init;
    running.started = true;
    sum.value = op(running.value, sum.value);
  }
  const u32 lanes = __popc(__ballot_sync(kAllLanes, mine != 0));
  sum.value = warp_inclusive_scan(sum.value, lanes, op);
  const Operand before_lane = shuffle(sum.value, lane - 1);
  if (lane + 1 == lanes) shared.warps[warp] = sum.value;
  const u32 warps = __syncthreads_count(lane == 0 && mine != 0);
  stop_if_block_failed();

  // Post the tile's sum and look back: warp 0 within the group, warp 1 over the groups.
  const bool closes_group = place == kScanGroup - 1 && !is_last_tile && threadIdx.x == kWarps - 1;
  Fold<Operand> in_group;
  if (warp == 0) {
    const Operand through_warp = warp_inclusive_scan(shared.warps[lane % kWarps], warps, op);
    if (lane == kWarps - 1 && !is_last_tile) {
      post(run, args.tiles, blockIdx.x, through_warp, posted_partial);
    }
    if (place != 0) {
      Operand earlier;
      if (lane < place) await(run, args.tiles, blockIdx.x - place + lane, earlier);
      in_group.add(shuffle(warp_reduce(earlier, place, op), 0), op);
    }
    sync_warp();
    if (lane == 0 && place != 0) shared.warps[0] = in_group.value;
    if (lane + 1 < warps || closes_group) in_group.add(through_warp, op);
    if (lane + 1 < warps) shared.warps[lane + 1] = in_group.value;
    if (closes_group) {
      post(run, args.groups, group, in_group.value, group == 0 ? posted_total : posted_partial);
    }
  } else if (warp == 1 && group != 0) {
    const Operand before = look_back_over_groups(run, args.groups, group, op);
    if (lane == 0) shared.before_group = before;
  }
  sync_block();
  if (closes_group && group != 0) {
    post(run, args.groups, group, op(shared.before_group, in_group.value), posted_total);
  }
  if (count == 0) return;

  // Scan within threads, starting from all that precedes each, and store.
  if (mine != 0) {
    if (group != 0) running.add(shared.before_group, op);
    if (place != 0 || warp != 0) running.add(shared.warps[warp], op);
    if (lane != 0) running.add(before_lane, op);
    scan_items(items, mine, running, op);
  }
  if constexpr (kStaged) {
    store_slice(out, first, count, slice);
  } else {
    if (mine != 0) store(out, first + lane, own);
  }
}

}  // namespace cccl_rt
