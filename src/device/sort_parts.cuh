// The types and steps that the kernels of all sorts share. Expects Tuning, CCCL_RT_TRUSTED and the
// types Op, KeysIn, ItemsIn, KeysOut and ItemsOut.
#pragma once

#include "device/block_sort.cuh"
#include "device/tile_load.cuh"

namespace cccl_rt {

using Operand = KeysIn::Value;
using Item = ItemsIn::Value;
inline constexpr u32 kThreads = Tuning::kThreads;
inline constexpr bool kTrusted = CCCL_RT_TRUSTED;  // the ordering is built in
inline constexpr bool kHasItems = !same<Item, Empty>;

// Wide elements stay where they are, and their indices are sorted.
inline constexpr bool kIndirect = Tuning::kIndirect;
using Key = Either<kIndirect, u32, Operand>;
using Payload = Either<kIndirect, Empty, Item>;
inline constexpr bool kHasPayload = !same<Payload, Empty>;

struct KeyOrder {
  static constexpr bool can_fail = Op::can_fail;
  Op op;
  const Operand* originals;

  template <class K>
  CCCL_RT_INLINE bool operator()(const K& left, const K& right) {
    if constexpr (kIndirect) {
      return op(originals[left], originals[right]);
    } else {
      return op(left, right);
    }
  }
};

using Block = BlockSort<Key, Payload, KeyOrder, kThreads, Tuning::kItems, kTrusted>;

CCCL_RT_INLINE Key* keys_of(SortBuffer buffer) { return static_cast<Key*>(buffer.keys); }
CCCL_RT_INLINE Payload* payload_of(SortBuffer buffer) {
  return static_cast<Payload*>(buffer.items);
}

CCCL_RT_INLINE KeyOrder order_of(const Op& op, SortBuffer originals) {
  return {op, static_cast<const Operand*>(originals.keys)};
}

CCCL_RT_INLINE void write_tile(SortBuffer to, u64 first, const Block::Tile& tile, u32 count) {
  deliver_together<kThreads>(keys_of(to) + first, tile.keys, count);
  if constexpr (kHasPayload) deliver_together<kThreads>(payload_of(to) + first, tile.items, count);
}

template <class K>
CCCL_RT_INLINE const Operand& operand_of(const K& key, SortBuffer originals) {
  if constexpr (kIndirect) {
    return static_cast<const Operand*>(originals.keys)[key];
  } else {
    return key;
  }
}

// Complete after finish_fetches().
CCCL_RT_INLINE void fetch_run(Block::Tile& tile, u32 slot, SortBuffer from, u64 first, u32 count) {
  fetch_together<kThreads>(tile.keys + slot, keys_of(from) + first, count);
  if constexpr (kHasPayload)
    fetch_together<kThreads>(tile.items + slot, payload_of(from) + first, count);
}

// Passes count from 1, and a `broken_pass` of 0 is none.
CCCL_RT_INLINE bool broke_before(u32 pass, u32 broken_pass) { return broken_pass - 1 < pass - 1; }

}  // namespace cccl_rt
