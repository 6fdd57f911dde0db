// Measured on an H100.
#include <algorithm>
#include <array>
#include <bit>

#include "algorithms/merge_sort/merge_sort.hpp"

namespace cccl_c::merge_sort {
namespace {

// The first row whose `bytes` is enough applies.
struct Row {
  uint64_t bytes;
  uint64_t threads;
  uint64_t items;
  uint64_t min_blocks;
};

// By key plus item. Odd counts keep threads on different banks of shared memory.
constexpr auto kMerge = std::to_array<Row>({
    {4, 256, 29, 4},
    {8, 256, 17, 4},
    {12, 256, 11, 2},
    {16, 256, 9, 2},
    {24, 256, 7, 1},
    {32, 256, 5, 1},
    {64, 128, 5, 1},
    {96, 128, 3, 1},
});
constexpr Row kMergeIndices{0, 256, 7, 1};  // for anything wider
constexpr uint64_t kFirstRunItems = 17;
constexpr uint64_t kMergeSmallTiles = 512;
constexpr uint64_t kFourWayFrom = 5 << 20;

// By the wider of key and item.
constexpr auto kRadixKeys = std::to_array<Row>({
    {2, 512, 24, 2},
    {4, 384, 22, 3},
    {8, 256, 19, 3},
});
constexpr auto kRadixPairs = std::to_array<Row>({
    {4, 512, 15, 2},
    {8, 256, 19, 2},
    {16, 256, 9, 2},
});
constexpr uint64_t kRadixMostItemWords = 4;
// By log2 of the key's size.
constexpr auto kRadixFrom = std::to_array<uint64_t>({6'500, 50'000, 300'000, 1'200'000});

template <size_t size>
const Row* row_for(const std::array<Row, size>& table, uint64_t bytes) {
  const auto row = std::ranges::lower_bound(table, bytes, {}, &Row::bytes);
  return row != table.end() ? &*row : nullptr;
}

bool is_plain(const Spec& spec, Slot in) {
  return !spec.iterators[in].custom && keeps_type(spec, in);
}

}  // namespace

Tuning tune(const Spec& spec) {
  const Type& key = spec.iterators[kKeysIn].value;
  const Type& item = spec.iterators[kItemsIn].value;
  const Row* direct = row_for(kMerge, key.size + item.size);
  const Row& merge = direct != nullptr ? *direct : kMergeIndices;
  Tuning tuning{.threads = merge.threads,
                .items = merge.items,
                .min_blocks = merge.min_blocks,
                .first_run_items = std::min(merge.items, kFirstRunItems),
                .blocks = kMergeSmallTiles,
                .is_indirect = direct == nullptr};

  const Row* radix = has_items(spec) ? row_for(kRadixPairs, std::max(key.size, item.size))
                                     : row_for(kRadixKeys, key.size);
  if (radix != nullptr && !has_comparator(spec) && is_plain(spec, kKeysIn) &&
      is_plain(spec, kItemsIn) && item.size / item.alignment <= kRadixMostItemWords) {
    // Only short inputs merge, and fewer items compile sooner.
    tuning.items = tuning.first_run_items;
    tuning.radix_threads = radix->threads;
    tuning.radix_items = radix->items;
    tuning.radix_min_blocks = radix->min_blocks;
    tuning.radix_from = kRadixFrom.at(std::countr_zero(key.size));
  } else {
    tuning.four_way_from = kFourWayFrom;
  }
  return tuning;
}

}  // namespace cccl_c::merge_sort
