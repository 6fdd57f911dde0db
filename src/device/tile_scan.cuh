// Scans one tile of many in one pass over memory, by decoupled look-back. The tile waits in shared
// memory, so that many fit on an SM, while its block looks back. Expects Tuning.
#pragma once

#include "device/look_back.cuh"
#include "device/tile_load.cuh"

namespace cccl_rt {

using Op = type_of::op;
using Operand = type_of::init;
inline constexpr u32 kThreads = Tuning::kThreads;
inline constexpr u32 kWarps = kThreads / 32;
inline constexpr u32 kPack = kPackLength<Operand>;
using TileLookBack = LookBack<Operand, kThreads, Tuning::kLookBackRoom>;
using Operands = Pack<Operand, kPack>;

template <class Iterator>
inline constexpr bool is_plain = same<Iterator, Pointer<Operand>>;

// A warp brings `count` elements from `first` into its part of the tile.
template <class Input>
CCCL_RT_INLINE void load_slice(const Input& in, u64 first, u32 count, Operand* slice) {
  if constexpr (is_plain<Input>) {
    if (fits_vectors(in.data + first, count * sizeof(Operand))) {
      fetch_together<32>(reinterpret_cast<Vector*>(slice),
                         reinterpret_cast<const Vector*>(in.data + first),
                         count * sizeof(Operand) / 16);
    } else {
      fetch_together<32, Shifted::all>(slice, in.data + first, count);
    }
    finish_fetches();
  } else {
    load_together<32, Tuning::kPacks * kPack>(slice, in, first, count);
  }
  sync_warp();
}

template <class Output>
CCCL_RT_INLINE void store_slice(const Output& out, u64 first, u32 count, const Operand* slice) {
  sync_warp();
  if constexpr (is_plain<Output>) {
    deliver_together<32, Shifted::all>(out.data + first, slice, count);
  } else {
#pragma unroll 4
    for (u32 i = lane_id(); i < count; i += 32) store(out, first + i, slice[i]);
  }
}

CCCL_RT_INLINE Accumulator<Operand> reduce_items(const Operand* items, u32 count, Op& op) {
  Accumulator<Operand> sum;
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

CCCL_RT_INLINE void scan_item(Operand& item, Accumulator<Operand>& running, bool is_inclusive,
                              Op& op) {
  const Operand before = running.value;
  running.add(item, op);
  item = is_inclusive ? running.value : before;
}

CCCL_RT_INLINE void scan_items(Operand* items, u32 count, Accumulator<Operand> running,
                               bool is_inclusive, Op& op) {
  u32 i = 0;
  if constexpr (kPack > 1) {
#pragma unroll 2
    for (; i + kPack <= count; i += kPack) {
      Operands pack = *reinterpret_cast<const Operands*>(items + i);
#pragma unroll
      for (u32 j = 0; j < kPack; ++j) scan_item(pack.at[j], running, is_inclusive, op);
      *reinterpret_cast<Operands*>(items + i) = pack;
    }
  }
#pragma unroll 1
  for (; i < count; ++i) scan_item(items[i], running, is_inclusive, op);
}

struct ScanShared {
  alignas(128) Operand tile[kThreads * Tuning::kPacks * kPack];
  Operand warps[kWarps];  // each warp's sum, then all that precedes it within the tile
  TileLookBack::Shared look_back;
};

// In every tile but the last, each warp has an element. The tiles start at `start`.
template <class ReadInit>
CCCL_RT_INLINE void scan_tile(ScanShared& shared, const TileLookBack& look_back,
                              const type_of::d_in& in, const type_of::d_out& out, u64 tile_first,
                              u32 tile_count, u32 per_thread, bool is_inclusive, bool has_init,
                              ReadInit read_init, Op& op, u64 start = 0, SegmentMark segment = {}) {
  const u32 lane = lane_id();
  const u32 warp = warp_id();
  const u64 first = tile_first + warp * 32 * per_thread;
  const u32 count = count_within(warp * 32 * per_thread, tile_count, 32 * per_thread);
  const u32 own_count = count_within(lane * per_thread, count, per_thread);

  Operand* const slice = shared.tile + warp * 32 * per_thread;
  Operand* const items = slice + lane * per_thread;
  look_back.prefetch();
  if (count != 0) load_slice(in, first, count, slice);

  // Sum within threads, then within warps. The very first thread takes in init.
  mark_warp_range({first, first + count, segment});
  Accumulator<Operand> sum = reduce_items(items, own_count, op);
  Accumulator<Operand> running;
  if (has_init && look_back.index == 0 && threadIdx.x == 0) {
    running.value = read_init();
    running.started = true;
    sum.value = op(running.value, sum.value);
  }
  const u32 lanes = __popc(__ballot_sync(kAllLanes, own_count != 0));
  sum.value = warp_inclusive_scan(sum.value, lanes, op);
  const Operand before_lane = shuffle(sum.value, lane - 1);
  if (lane + 1 == lanes) shared.warps[warp] = sum.value;
  const u32 warps = __syncthreads_count(lane == 0 && own_count != 0);
  stop_if_block_failed();

  // Post the tile's sum, and look back.
  mark_warp_range({start, tile_first + tile_count, segment});
  Operand total;
  if (warp == 0) {
    const Operand through_warp = warp_inclusive_scan(shared.warps[lane % kWarps], warps, op);
    if (lane == kWarps - 1) look_back.post_tile(through_warp);
    total = shuffle(through_warp, kWarps - 1);
    sync_warp();
    if (lane + 1 < warps) shared.warps[lane + 1] = through_warp;
  }
  const Accumulator<Operand> earlier = look_back.earlier_tiles(shared.look_back, total, op);
  if (count == 0) return;

  // Scan within threads, starting from all that precedes each, and store.
  if (own_count != 0) {
    if (earlier.started) running = earlier;
    if (warp != 0) running.add(shared.warps[warp], op);
    if (lane != 0) running.add(before_lane, op);
    scan_items(items, own_count, running, is_inclusive, op);
  }
  store_slice(out, first, count, slice);
}

}  // namespace cccl_rt
