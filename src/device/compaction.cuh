// The steps of a stable stream compaction in one pass over memory. A block
//   1. stages a tile of each input column in shared memory;
//   2. marks elements: each thread has kItems adjacent ones, and a mask with a bit for each;
//   3. scans the threads' counts, and posts the tile's for the look-back;
//   4. lists the positions of the marked elements, while that post travels;
//   5. looks back for its place in the output;
//   6. gathers the listed elements, and writes them with coalesced stores.
// The staged tile never moves, so one list serves every column and an element of any width is
// copied once. A tile posts only after it has been read, so the output may be the input.
#pragma once

#include "device/block_scan.cuh"
#include "device/look_back.cuh"
#include "device/tile_load.cuh"

namespace cccl_rt {

// Numbers of elements, one for each part of the output.
template <u32 parts>
struct Counts {
  u64 of[parts];
};

struct AddCounts {
  CCCL_RT_INLINE u32 operator()(u32 left, u32 right) const { return left + right; }

  template <u32 parts>
  CCCL_RT_INLINE Counts<parts> operator()(Counts<parts> left, const Counts<parts>& right) const {
#pragma unroll
    for (u32 part = 0; part < parts; ++part) left.of[part] += right.of[part];
    return left;
  }
};

// Tuning has kThreads, kItems (at most 32) and kTile, the most elements that a block takes.
template <class Tuning>
struct Compaction {
  static constexpr u32 kThreads = Tuning::kThreads;
  static constexpr u32 kItems = Tuning::kItems;
  static constexpr u32 kTile = Tuning::kTile;
  static constexpr u32 kPrefetchTiles = 132;  // ahead; about 4 MiB
  static_assert(kItems <= 32 && kTile <= kThreads * kItems && kTile < 1U << 16);

  // These three live in shared memory.
  template <class T>
  struct Column {
    alignas(16) alignas(T) T at[kTile];
  };
  using List = u16[kTile];  // positions in the tile
  template <u32 parts>
  struct Ranking {
    BlockScan<u32, kThreads> scan;
    typename LookBack<Counts<parts>, kThreads>::Shared look_back;
    List list;
  };

  const Run& run;
  const CompactionArgs& args;
  u64 first;  // of the tile, in the input
  u32 count;
  u32 begin;  // of this thread's elements, in the tile
  u32 items;

  CCCL_RT_INLINE Compaction(const Run& run, const CompactionArgs& args)
      : run(run),
        args(args),
        first(u64{blockIdx.x} * args.tile),
        count(count_within(first, run.n, args.tile)),
        begin(threadIdx.x * kItems),
        items(count_within(begin, count, kItems)) {}

  // In the input, of this thread's element `i`.
  CCCL_RT_INLINE u64 index_of(u32 i) const { return first + begin + i; }

  // Of the type that the tile posts. Kernels call its prefetch() first.
  template <class T>
  CCCL_RT_INLINE LookBack<T, kThreads> look_back() const {
    return {run, args.cells};
  }

  // Step 1, for each column, and then finish_loads().
  template <class T, class In>
  CCCL_RT_INLINE void load_column(Column<T>& column, const In& in) const {
    if constexpr (same<In, Pointer<T>>) {
      const T* const from = in.data + first;
      const u32 bytes = fits_vectors(from, 0) ? count / 16 * 16 * sizeof(T) : 0;
      fetch_together<kThreads>(reinterpret_cast<Vector*>(column.at),
                               reinterpret_cast<const Vector*>(from), bytes / 16);
      const u32 done = bytes / sizeof(T);
      fetch_together<kThreads>(column.at + done, from + done, count - done);
    } else {
      load_together<kThreads, kItems>(column.at, in, first, count);
    }
    prefetch_later_tile<kThreads, kPrefetchTiles>(in, first, args.tile, run.n);
  }

  static CCCL_RT_INLINE void finish_loads() {
    finish_fetches();
    sync_block();
  }

  // Calls visit(element, i) for this thread's elements, in order. If `keeps`, changes are stored.
  template <bool keeps = false, class T, class Visit>
  CCCL_RT_INLINE void for_each_item(Column<T>& column, Visit visit) const {
    constexpr u32 kPack = smaller(kItems & (0 - kItems), kPackLength<T>);
    T* const own = column.at + begin;
    u32 i = 0;
    if constexpr (16 % sizeof(T) == 0) {
      if (items == kItems) {
#pragma unroll
        for (; i < kItems; i += kPack) {
          auto pack = load_pack<Pack<T, kPack>>(own + i);
#pragma unroll
          for (u32 j = 0; j < kPack; ++j) visit(pack.at[j], i + j);
          if constexpr (keeps) store_pack(own + i, pack);
        }
      }
    }
#pragma unroll 1
    for (; i < items; ++i) visit(own[i], i);
  }

  // Step 2: the elements for which test(element, i) holds.
  template <class T, class Test>
  CCCL_RT_INLINE u32 mark(Column<T>& column, Test test) const {
    u32 mask = 0;
    for_each_item(column, [&](const T& element, u32 i) {
      if (test(element, i)) mask |= 1U << i;
    });
    return mask;
  }

  // Loads the keys, with any other column that is under way, and marks the first of each run.
  template <class T, class In, class Equal>
  CCCL_RT_INLINE u32 load_and_mark_heads(Column<T>& keys, const In& in, Equal& equal) const {
    load_column(keys, in);
    const auto is_head = [&](const T& earlier, const T& key, u32 i) {
      return (i == 0 && first + begin == 0) || !apply(run, index_of(i), equal, earlier, key);
    };
    if constexpr (is_rolled<T>) {
      __shared__ T before_tile;
      if (threadIdx.x == 0 && first != 0) load_into(before_tile, in, first - 1);
      finish_loads();
      return mark(keys, [&](const T& key, u32 i) {
        return is_head(begin + i == 0 ? before_tile : (&key)[-1], key, i);
      });
    } else {
      T earlier;
      if (threadIdx.x == 0 && first != 0) earlier = load<T>(in, first - 1);
      finish_loads();
      if (threadIdx.x != 0 && items != 0) earlier = keys.at[begin - 1];
      return mark(keys, [&](const T& key, u32 i) {
        const bool answer = is_head(earlier, key, i);
        earlier = key;
        return answer;
      });
    }
  }

  // Step 4: lists this thread's marked elements from `list` on.
  CCCL_RT_INLINE void list_marked(u32 mask, u16* list) const {
    constexpr u32 kBatch = kItems % 7 == 0 ? 7 : smaller(kItems, 8U);
    u32 at = shared_address(list);
#pragma unroll 1
    for (u32 position = begin; mask != 0; position += kBatch, mask >>= kBatch) {
#pragma unroll
      for (u32 i = 0; i < kBatch; ++i) {
        // As C++, each step becomes a branch or a further move.
        asm volatile(
            "{ .reg .pred p; setp.ne.u32 p, %1, 0; @p st.shared.u16 [%0], %2; @p add.u32 %0, %0, "
            "2; }"
            : "+r"(at)
            : "r"(mask & 1U << i), "h"(static_cast<u16>(position + i))
            : "memory");
      }
    }
  }

  // Some listed elements of this tile, and their place in an output.
  struct Part {
    const u16* list;
    u32 count;
    u64 offset;

    // In the last tile, the size of the whole output.
    CCCL_RT_INLINE u64 end() const { return offset + count; }
  };
  template <u32 parts>
  struct Parts {
    Part of[parts];
    Part rest;  // the elements in no mask, if they were asked for
  };

  // Steps 3 to 5, for one mask or two that share no bit.
  template <bool lists_rest = false, u32 parts>
  CCCL_RT_INLINE Parts<parts> rank(Ranking<parts>& shared, const u32 (&masks)[parts]) const {
    static_assert(parts <= 2, "a tile's counts share one word, 16 bits each");
    AddCounts add;
    u32 packed = 0;
#pragma unroll
    for (u32 part = 0; part < parts; ++part) packed |= __popc(masks[part]) << 16 * part;
    const auto scanned = shared.scan.scan(packed, kThreads, add);
    const u32 before = scanned.before.started ? scanned.before.value : 0;

    const auto look_back = this->look_back<Counts<parts>>();
    Counts<parts> totals;
#pragma unroll
    for (u32 part = 0; part < parts; ++part) totals.of[part] = scanned.total >> 16 * part & 0xFFFF;
    if (threadIdx.x == 0) look_back.post_tile(totals);

    Parts<parts> result;
    u32 listed = 0;
    u32 rest_mask = items == 0 ? 0 : ~0U >> (32 - items);
    u32 rest_before = begin;
#pragma unroll
    for (u32 part = 0; part < parts; ++part) {
      const u32 earlier = before >> 16 * part & 0xFFFF;
      list_marked(masks[part], shared.list + listed + earlier);
      result.of[part] = {shared.list + listed, static_cast<u32>(totals.of[part]), 0};
      listed += totals.of[part];
      rest_mask &= ~masks[part];
      rest_before -= earlier;
    }
    if constexpr (lists_rest) list_marked(rest_mask, shared.list + listed + rest_before);
    result.rest = {shared.list + listed, count - listed, first};

    const auto earlier = look_back.earlier_tiles(shared.look_back, totals, add);
#pragma unroll
    for (u32 part = 0; part < parts; ++part) {
      if (earlier.started) result.of[part].offset = earlier.value.of[part];
      result.rest.offset -= result.of[part].offset;
    }
    return result;
  }

  // Step 6. Stays within the limit of the output in `slot`.
  template <class Out, class T>
  CCCL_RT_INLINE void write(const Out& out, u32 slot, const Column<T>& column, Part part) const {
    const u32 length = count_within(part.offset, args.limits[slot], part.count);
    if constexpr (same<Out, Pointer<T>> && (sizeof(T) > sizeof(Unit<T>))) {
      // Word by word, so that stores coalesce, and as 16 bytes each where the pointer allows.
      if constexpr (sizeof(T) % 16 == 0 && alignof(T) < 16) {
        if (fits_vectors(out.data, 0)) {
          return gather_words<Vector>(out.data + part.offset, column, part.list, length);
        }
      }
      gather_words<Unit<T>>(out.data + part.offset, column, part.list, length);
    } else if constexpr (is_rolled<T>) {
#pragma unroll 1
      for (u32 i = threadIdx.x; i < length; i += kThreads) {
        store(out, part.offset + i, column.at[part.list[i]]);
      }
    } else {
      // Each warp's stores start at a multiple of 32 elements, and so fill whole sectors.
      u32 i = threadIdx.x - part.offset % 32;
      if (threadIdx.x < part.offset % 32) i += kThreads;
      constexpr u32 kBatch = sizeof(T) <= 16 ? 4 : 1;
      // In a batch, all loads come before the first store.
#pragma unroll 1
      for (; i < length; i += kBatch * kThreads) {
        T gathered[kBatch];
#pragma unroll
        for (u32 j = 0; j < kBatch; ++j) {
          if (i + j * kThreads < length) gathered[j] = column.at[part.list[i + j * kThreads]];
        }
#pragma unroll
        for (u32 j = 0; j < kBatch; ++j) {
          if (i + j * kThreads < length)
            store(out, part.offset + i + u64{j} * kThreads, gathered[j]);
        }
      }
    }
  }

  struct Total {
    u32 slot;  // of a compacted output
    u64 count;
  };

  static CCCL_RT_INLINE bool finishes() { return blockIdx.x + 1 == gridDim.x && threadIdx.x == 0; }

  // For the thread that finishes(). Writes the first `counted` totals to the output `counts` in
  // `slot`, and reports whatever did not fit.
  template <u32 counted = 1, class Out, u32 outputs>
  CCCL_RT_INLINE void finish(const Out& counts, u32 slot, const Total (&totals)[outputs]) const {
    Total over{0, 0};
    u64 limit = 0;
    const auto fits = [&](u32 output, u64 total) {
      if (total <= args.limits[output]) return true;
      if (over.count != 0) return false;
      over = {output, total};
      limit = args.limits[output];
      return false;
    };
#pragma unroll
    for (u32 i = 0; i < counted; ++i) {
      if (fits(slot, totals[i].count)) store(counts, i, totals[i].count);
    }
#pragma unroll
    for (u32 i = 0; i < outputs; ++i) fits(totals[i].slot, totals[i].count);
    if (over.count != 0) report_data_fault(run, Fault::over_limit, over.slot, over.count, limit);
  }

 private:
  template <class W, class T>
  static CCCL_RT_INLINE void gather_words(T* to, const Column<T>& column, const u16* list,
                                          u32 length) {
    constexpr u32 kWords = sizeof(T) / sizeof(W);
#pragma unroll 1
    for (u32 i = threadIdx.x; i < length * kWords; i += kThreads) {
      const W* const from = reinterpret_cast<const W*>(column.at + list[i / kWords]);
      store_pack(reinterpret_cast<W*>(to) + i, load_pack<W>(from + i % kWords));
    }
  }
};

}  // namespace cccl_rt
