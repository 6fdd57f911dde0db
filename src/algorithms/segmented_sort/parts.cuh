// Where a segment's elements are, how they enter and leave a tile, and which jobs it makes.
#pragma once

#include "algorithms/segmented_sort/args.cuh"
#include "device/job_queue.cuh"
#include "device/multiway_merge.cuh"
#include "device/order_check.cuh"

namespace cccl_rt {

inline constexpr u32 kTile = merge_tile(kThreads, Tuning::kItems);
inline constexpr u32 kRadixTile = larger(Tuning::kRadixThreads * Tuning::kRadixItems, 1U);
inline constexpr bool kMayBreak = may_break(!kTrusted, kIndirect);

// Of the input and the output: where a segment's first element is, and how far apart its others.
struct Layout {
  u64 first;
  u64 stride;

  CCCL_RT_INLINE Layout(const SegmentedSortArgs& args, u64 start)
      : first(start), stride(kHasOffsets ? 1 : args.inner) {
    if (stride == 1) return;
    const u64 column = start / args.segments.length % stride;
    first = start - column * (args.segments.length - 1);
  }

  CCCL_RT_INLINE u64 of(u64 i) const { return first + i * stride; }
};

template <class T, class Input>
CCCL_RT_INLINE void fetch_element(T* to, const Input& in, u64 index) {
  if constexpr (Input::is_pointer) {
    fetch_one(to, in.data + index);
  } else {
    *to = in.read(index);
  }
}

// Brings element `index` of the input, which is `position` in the buffers, into a slot of a tile.
// Complete after finish_fetches().
template <class Tile, class Items>
CCCL_RT_INLINE void take(Tile& tile, u32 slot, const KeysIn& keys, const Items& items, u64 index,
                         u64 position, SortBuffer originals) {
  if constexpr (kIndirect) {
    load_into(static_cast<Operand*>(originals.keys)[position], keys, index);
    if constexpr (kHasItems) load_into(static_cast<Item*>(originals.items)[position], items, index);
    tile.keys[slot] = position;
  } else {
    fetch_element(tile.keys + slot, keys, index);
    if constexpr (kHasItems) fetch_element(tile.items + slot, items, index);
  }
}

// Writes element `index` of the output from a slot of a tile or a buffer.
template <class K, class P>
CCCL_RT_INLINE void give(const KeysOut& keys_out, const ItemsOut& items_out, u64 index,
                         const K* keys, const P* payload, u64 slot, SortBuffer originals) {
  store(keys_out, index, operand_of(keys[slot], originals));
  if constexpr (kHasPayload) {
    store(items_out, index, payload[slot]);
  } else if constexpr (kHasItems) {
    store(items_out, index, static_cast<const Item*>(originals.items)[keys[slot]]);
  }
}

// Strict mode. Tests the comparator at every `step`-th of a segment's sorted keys from `at` to
// `end`. A witness stops nothing, so that the output is written.
template <class = void>
CCCL_RT_OUTLINE void check_order(Run run, Op op, SortBuffer originals, const Key* keys, u64 length,
                                 Layout layout, u64 at, u64 end, u32 step) {
  const auto key = [&](u64 i) -> const Operand& { return operand_of(keys[i], originals); };
  for (Witness witness; at < end; at += step) {
    if (check_order_at(at, length, key, op, witness)) continue;
    if (claim_data_report(run)) {
      show_keys(witness, key, run.report->values);
      for (u64& position : witness.position) position = layout.of(position);
      run.report->witness = witness;
      send_report(run, describe(Fault::ordering));
    }
    return;
  }
}

CCCL_RT_INLINE u64 jobs_in(const JobQueue& queue) {
  return kHasOffsets ? size_of(queue) : queue.capacity;
}

CCCL_RT_INLINE Job job_at(const SegmentedSortArgs& args, const JobQueue& queue, u64 slot,
                          u32 tile_length) {
  if constexpr (kHasOffsets) return load_pack<Job>(queue.jobs + slot);
  const u64 tiles = ceil_div<u64>(args.segments.length, tile_length);
  return job_of({slot / tiles * args.segments.length, args.segments.length}, slot % tiles);
}

// The comparator is about to see `count` of the keys from `first`, of the segment of a job.
CCCL_RT_INLINE RangeMark range_of(const SegmentedSortArgs& args, const JobQueue& queue, u64 slot,
                                  const Job& job, u64 first, u64 count) {
  const u64 start = segment_of(job).start;
  const Layout layout(args, start);
  return {layout.of(first - start), layout.of(first - start + count - 1) + 1,
          kHasOffsets ? SegmentMark::at(queue.owners + (slot - job.tile))
                      : SegmentMark::of(start / args.segments.length)};
}

// For kernels that touch the input or the output. Neighbouring columns share their cache lines, so
// blocks that run together take the same tile of each.
CCCL_RT_INLINE u64 slot_in_memory_order(const SegmentedSortArgs& args, u64 turn, u32 tile_length) {
  if (kHasOffsets || args.inner == 1) return turn;
  const u64 tiles = ceil_div<u64>(args.segments.length, tile_length);
  const u64 line = turn / args.inner;
  return (line / tiles * args.inner + turn % args.inner) * tiles + line % tiles;
}

CCCL_RT_INLINE u32 merge_passes(const SegmentedSortArgs& args, u64 length) {
  const u32 passes = passes_over(length, kTile);
  return passes + (passes & args.even_passes);
}

// The buffer that a segment's `pass` writes. Pass 0 sorts its tiles.
CCCL_RT_INLINE SortBuffer buffer_after(const SegmentedSortArgs& args, u64 length, u32 pass) {
  return (merge_passes(args, length) - pass) % 2 == 0 ? args.main : args.spare;
}

// Calls visit(segment, begin, end) for this block's tiles of the segments that have several.
template <class Visit>
CCCL_RT_INLINE void for_each_sorted_tile(const SegmentedSortArgs& args, Visit visit) {
  const u64 merged = jobs_in(args.merged);
  const u64 jobs = merged + jobs_in(args.radix);
#pragma unroll 1
  for (u64 turn = blockIdx.x; turn < jobs; turn += gridDim.x) {
    const bool by_radix = turn >= merged;
    const u32 tile_length = by_radix ? kRadixTile : kTile;
    const u64 slot = slot_in_memory_order(args, by_radix ? turn - merged : turn, tile_length);
    const JobQueue& queue = by_radix ? args.radix : args.merged;
    const Job job = job_at(args, queue, slot, tile_length);
    const Segment segment = segment_of(job);
    if (segment.length == 0) continue;
    const u64 begin = u64{job.tile} * tile_length;
    mark_warp_range(range_of(args, queue, slot, job, segment.start, segment.length));
    visit(segment, begin, smaller(begin + tile_length, segment.length));
  }
}

// The fewest elements for a thread that BlockSort offers, for which `is_enough` holds.
template <class Test>
CCCL_RT_INLINE u32 fewest_per_thread(Test is_enough) {
  constexpr u32 kMost = Tuning::kItems;
  return kMost > 5 && is_enough(5) ? 5 : kMost > 9 && is_enough(9) ? 9 : kMost;
}

}  // namespace cccl_rt
