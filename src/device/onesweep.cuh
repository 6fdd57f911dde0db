// Stable radix sort by Onesweep (Adinets and Merrill, 2022): count all digits once, then make one
// pass over memory for each byte of the key, with a look-back to place each tile. Keys move
// unchanged, and digits come from Order::radix, so NaNs and zeros of either sign keep their order.
#pragma once

#include "device/hardware.cuh"
#include "device/operators.cuh"

namespace cccl_rt {

inline constexpr u32 kCountMask = (1U << kRadixCountBits) - 1;

// A 1 that the compiler cannot fold away.
CCCL_RT_INLINE u32 opaque_one() { return gridDim.y; }

// Every thread calls this, and the first kRadixDigits get the sum of the counts before theirs.
template <class T>
CCCL_RT_INLINE T sum_of_lower_digits(T count, T (&warp_sums)[kRadixDigits / 32]) {
  BuiltinFold<Builtin::plus, T> plus;
  T sum = 0;
  if (threadIdx.x < kRadixDigits) {
    sum = warp_inclusive_scan(count, 32, plus);
    if (lane_id() == 31) warp_sums[warp_id()] = sum;
  }
  __syncthreads();
#pragma unroll
  for (u32 warp = 0; warp + 1 < kRadixDigits / 32; ++warp) {
    if (warp < warp_id()) sum += warp_sums[warp];
  }
  return sum - count;
}

// The lanes that have the same digit as this one.
CCCL_RT_INLINE u32 lanes_with_digit(u32 digit) {
  // Inverting by x * -1 - 1 takes work off the logic unit, which is the busiest here.
  const u32 ones = -opaque_one();
  u32 alike[8];
#pragma unroll
  for (u32 bit = 0; bit < 8; ++bit) {
    asm volatile(
        "{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
        "vote.sync.ballot.b32 %0, p, -1; @!p mad.lo.u32 %0, %0, %3, %3; }"
        : "=&r"(alike[bit])
        : "r"(digit), "r"(1U << bit), "r"(ones));
  }
  const auto all = [](u32 a, u32 b, u32 c) {
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
    return a;
  };
  return all(all(alike[0], alike[1], alike[2]), all(alike[3], alike[4], alike[5]), alike[6]) &
         alike[7];
}

// How many keys with this thread's digit the earlier tiles hold.
CCCL_RT_INLINE u32 look_back_over_tiles(const RadixArgs& args, u32 own_tile) {
  u32 sum = 0;
  for (u32 tile = own_tile - 1;;) {
    const u32 word = static_cast<volatile u32*>(args.lookback)[tile * kRadixDigits + threadIdx.x];
    const u32 kind = (word >> kRadixCountBits) - args.tag;
    if (kind > 1) continue;
    sum += word & kCountMask;
    if (kind == 1) return sum;
    --tile;
  }
}

// The parts of the two kernels. Item is Empty for keys alone.
template <class Key, class Item, class Order, u32 kThreads, u32 kItems>
struct Onesweep {
  static constexpr u32 kPasses = sizeof(Key);
  static constexpr u32 kWarps = kThreads / 32;
  static constexpr u32 kTile = kThreads * kItems;
  static constexpr u32 kPrefetchTiles = 128;
  static_assert(kThreads >= kRadixDigits);

  // How often each digit occurs in each pass, among the keys that a block has seen.
  struct Histogram {
    // Lanes count in separate copies, which spreads them over the banks.
    static constexpr u32 kCopies = 32 / kPasses;
    static constexpr u32 kLoads = 8;
    u32 counts[kPasses * kRadixDigits][kCopies];

    CCCL_RT_INLINE void clear() {
      for (u32 i = threadIdx.x; i < kPasses * kRadixDigits * kCopies; i += kThreads) {
        counts[i / kCopies][i % kCopies] = 0;
      }
      __syncthreads();
    }

    // This is `block` of the `blocks` that share the n keys.
    CCCL_RT_INLINE void count(const Key* keys, u64 n, u32 block, u32 blocks, u32 shift,
                              u64 window) {
      const auto count_key = [&](Key key) {
        const auto digits = static_cast<Word<sizeof(Key)>>(Order::radix(key) >> shift & window);
#pragma unroll
        for (u32 pass = 0; pass < kPasses; ++pass) {
          if (pass != 0 && window >> 8 * pass == 0) break;
          atomicAdd(&counts[pass * kRadixDigits + (digits >> 8 * pass & 0xFF)][lane_id() % kCopies],
                    1);
        }
      };
      u64 at = u64{block} * kThreads * kLoads + threadIdx.x;
      for (; at + (kLoads - 1) * kThreads < n; at += u64{blocks} * kThreads * kLoads) {
        Key loaded[kLoads];
#pragma unroll
        for (u32 i = 0; i < kLoads; ++i) loaded[i] = keys[at + i * kThreads];
#pragma unroll
        for (u32 i = 0; i < kLoads; ++i) count_key(loaded[i]);
      }
#pragma unroll 1
      for (; at < n; at += kThreads) count_key(keys[at]);
      __syncthreads();
    }

    template <class Total>
    CCCL_RT_INLINE void add_to(Total* totals) const {
#pragma unroll 1
      for (u32 i = threadIdx.x; i < kPasses * kRadixDigits; i += kThreads) {
        u32 count = 0;
        for (u32 copy = 0; copy < kCopies; ++copy) count += counts[i][(copy + i) % kCopies];
        if (count != 0) atomicAdd(totals + i, Total{count});
      }
    }
  };

  // Finds where each digit starts in the output of each pass, and clears the look-back.
  static CCCL_RT_INLINE void count_digits(u64 n, const RadixCountArgs& args) {
    __shared__ Histogram histogram;
    __shared__ u64 warp_sums[kRadixDigits / 32];
    for (u32 i = blockIdx.x * kThreads + threadIdx.x; i < args.tiles * (kRadixDigits / 4);
         i += gridDim.x * kThreads) {
      reinterpret_cast<uint4*>(args.lookback)[i] = {};
    }
    histogram.clear();
    histogram.count(static_cast<const Key*>(args.keys), n, blockIdx.x, gridDim.x, args.shift,
                    args.window);
    histogram.add_to(args.starts);

    // The last block to get here turns counts into starts.
    __threadfence();
    __syncthreads();
    const bool is_last = threadIdx.x == 0 && atomicAdd(args.finished_blocks, 1) == gridDim.x - 1;
    if (__syncthreads_or(is_last) == 0) return;
    __threadfence();
#pragma unroll 1
    for (u32 pass = 0; pass < kPasses; ++pass) {
      volatile u64* const start = args.starts + pass * kRadixDigits + threadIdx.x % kRadixDigits;
      const u64 sum = sum_of_lower_digits<u64>(threadIdx.x < kRadixDigits ? *start : 0, warp_sums);
      if (threadIdx.x < kRadixDigits) *start = sum;
      __syncthreads();
    }
  }

  struct Shared {
    union alignas(16) {
      Key keys[kTile];
      Item items[kTile];
    };
    union {
      u32 slots[kWarps][kRadixDigits];  // first counts, then each warp's next slot for a digit
      u64 offsets[kRadixDigits];        // from a slot to its place in the output
    };
    u32 warp_sums[kRadixDigits / 32];
  };

  // Moves each key, and its item, to its place by one digit. One thread for each digit has a
  // `seed`, which the first tile adds to its count, and calls locate(earlier, own) to learn where
  // the tile's `own` keys with that digit go. That must call earlier(), for the count before this
  // tile. If there is a read_item(index), it stands in for items at a null address.
  template <class Locate, class ReadItem = Empty>
  static CCCL_RT_INLINE void pass(const RadixArgs& args, u32 tile, u32 seed, Locate locate,
                                  ReadItem read_item = {}) {
    __shared__ Shared shared;
    const auto digit_of = [&](Key key, u32 shift) -> u32 {
      return Order::radix(key) >> shift & args.mask;
    };
    constexpr bool kMovesItems = !same<Item, Empty>;
    const bool loads_items = kMovesItems && (same<ReadItem, Empty> || args.from.items != nullptr);
    const u32 count = count_within(tile * kTile, args.count, kTile);
    const u32 start_in_tile = warp_id() * 32 * kItems + lane_id();
    const u64 first = u64{tile} * kTile + start_in_tile;
    u32* const slots = shared.slots[warp_id()];

    // Load and count. Padding sorts after every real key and is never stored.
    Key keys[kItems];
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      const auto* from = static_cast<const Key*>(args.from.keys) + first;
      keys[i] = start_in_tile + 32 * i < count ? from[32 * i] : Order::last();
    }
#pragma unroll
    for (u32 i = 0; i < kRadixDigits; i += 32) slots[i + lane_id()] = 0;
    __syncwarp();
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) atomicAdd(slots + digit_of(keys[i], args.shift), 1);
    __syncthreads();

    // Post the counts early, so that later tiles find them in time, and lay out the slots.
    const bool has_digit = threadIdx.x < kRadixDigits;
    volatile u32* const posted = args.lookback + tile * kRadixDigits + threadIdx.x;
    u32 total = 0;
    if (has_digit) {
#pragma unroll
      for (u32 warp = 0; warp < kWarps; ++warp) total += shared.slots[warp][threadIdx.x];
      *posted = (args.tag + (tile == 0)) << kRadixCountBits | (seed + total);
    }
    const u32 first_slot = sum_of_lower_digits(total, shared.warp_sums);
    if (has_digit) {
      u32 slot = first_slot;
#pragma unroll
      for (u32 warp = 0; warp < kWarps; ++warp) {
        const u32 counted = shared.slots[warp][threadIdx.x];
        shared.slots[warp][threadIdx.x] = slot;
        slot += counted;
      }
    }
    __syncthreads();

    // Prefetch this tile's items, or else a later tile's keys. Both together measured slower.
    if (threadIdx.x == 0) {
      if (loads_items) {
        prefetch(static_cast<const Item*>(args.from.items) + first, count * sizeof(Item));
      } else {
        const u32 later = (tile + kPrefetchTiles) * kTile;
        prefetch(static_cast<const Key*>(args.from.keys) + later,
                 count_within(later, args.count, kTile) * sizeof(Key));
      }
    }

    // Sort the tile by this digit, in shared memory.
    u32 ranks[kItems];
    const u32 shift = args.shift * opaque_one();  // or every digit from above stays in a register
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      const u32 digit = digit_of(keys[i], shift);
      const u32 peers = lanes_with_digit(digit);
      const u32 lower = __popc(peers & ((1U << lane_id()) - 1));
      const u32 leader = 31 - __clz(peers);
      u32 slot = 0;
      if (lane_id() == leader) slot = atomicAdd(slots + digit, lower + 1);
      ranks[i] = __shfl_sync(kAllLanes, slot, leader) + lower;
      shared.keys[ranks[i]] = keys[i];
    }
    Item items[kItems];
    if (loads_items) {
#pragma unroll
      for (u32 i = 0; i < kItems; ++i) {
        const auto* from = static_cast<const Item*>(args.from.items) + first;
        if (start_in_tile + 32 * i < count) items[i] = from[32 * i];
      }
    } else if constexpr (!same<ReadItem, Empty>) {
#pragma unroll
      for (u32 i = 0; i < kItems; ++i) {
        if (start_in_tile + 32 * i < count) items[i] = read_item(first + 32 * i);
      }
    }

    // Find where each digit goes.
    u64 start = 0;
    if (has_digit) {
      const auto earlier = [&] {
        if (tile == 0) return seed;
        const u32 before = look_back_over_tiles(args, tile);
        *posted = (args.tag + 1) << kRadixCountBits | (before + total);
        return before;
      };
      start = locate(earlier, count_within(first_slot, count, total));
    }
    __syncthreads();
    if (has_digit) shared.offsets[threadIdx.x] = start - first_slot;
    __syncthreads();

    // Store. Neighbouring threads mostly have the same digit, so they write to neighbouring places.
    u32 digits[(kItems + 3) / 4] = {};
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      const u32 slot = threadIdx.x + i * kThreads;
      const Key key = shared.keys[slot];
      const u32 digit = digit_of(key, args.shift);
      digits[i / 4] += digit << 8 * (i % 4);
      Key* const to = static_cast<Key*>(args.to.keys) + threadIdx.x;
      if (slot < count) (to + shared.offsets[digit])[i * kThreads] = key;
    }
    if constexpr (kMovesItems) {
      __syncthreads();
#pragma unroll
      for (u32 i = 0; i < kItems; ++i) shared.items[ranks[i]] = items[i];
      __syncthreads();
#pragma unroll
      for (u32 i = 0; i < kItems; ++i) {
        const u32 slot = threadIdx.x + i * kThreads;
        Item* const to = static_cast<Item*>(args.to.items) + threadIdx.x;
        if (slot < count) {
          (to + shared.offsets[__byte_perm(digits[i / 4], 0, 0x4440 + i % 4)])[i * kThreads] =
              shared.items[slot];
        }
      }
    }
  }
};

}  // namespace cccl_rt
