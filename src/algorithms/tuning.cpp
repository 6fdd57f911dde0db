// Every tuning value, measured on an H100. Reduce and scan must use the same values on all
// architectures, since these decide the order of operations and so the bits of a float result.
#include "algorithms/tuning.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace cccl_c::tuning {
namespace {

// Reduce. Sizes are those of an input element.
constexpr uint32_t kReduceThreads = 512;
constexpr uint32_t kReduceWideThreads = 256;  // above kReduceWideBytes, for shared memory's sake
constexpr uint32_t kReduceWideBytes = 64;
constexpr uint32_t kReduceBlocks = 256;
constexpr uint32_t kReduceSteps = 64;  // more spreads the running warps over too many pages
constexpr uint32_t kReduceBytesInFlight = 128;  // for a thread
constexpr uint32_t kReduceItemsInFlight = 32;
constexpr uint32_t kReduceOrderedBytes = 32;  // adjacent, for a thread, if order must be kept

// Scan. Sizes are those of the accumulator.
constexpr uint32_t kScanThreads = 256;
constexpr uint32_t kScanTileBytes = 44 << 10;
constexpr uint32_t kScanSmallTiles = 256;
constexpr uint32_t kScanWidestStaged = 160;

// Sort. The first row whose `bytes` is enough applies.
struct Row {
  uint64_t bytes;
  uint32_t threads;
  uint32_t items;
  uint32_t residents;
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
constexpr uint32_t kFirstRunItems = 17;
constexpr uint32_t kMergeSmallTiles = 512;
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

uint32_t how_many(uint64_t size, uint64_t room) {
  return static_cast<uint32_t>(std::max<uint64_t>(room / size, 1));
}

bool is_portable(const Recipe& recipe) {
  return std::ranges::any_of(recipe.flags, [](std::string_view flag) {
    return flag == "-DCCCL_C_PORTABLE" || flag == "-DCCCL_C_PORTABLE=1";
  });
}

bool is_plain(const Flow& flow) {
  return !flow.in.custom && !flow.out.custom && flow.in.value == flow.out.value;
}

}  // namespace

Geometry reduce(const Recipe& recipe) {
  const Spec& spec = recipe.spec;
  const uint64_t size = spec.data.in.value.size;
  const uint32_t in_flight = std::min(how_many(size, kReduceBytesInFlight), kReduceItemsInFlight);
  const uint32_t items = how_many(size, spec.op.function ? kReduceOrderedBytes : 16);
  return {.threads = spec.operand.size > kReduceWideBytes ? kReduceWideThreads : kReduceThreads,
          .items = items,
          .rows = std::max(in_flight / items, 1U),
          .blocks = kReduceBlocks,
          .steps = kReduceSteps,
          .portable = is_portable(recipe)};
}

Geometry scan(const Recipe& recipe) {
  const uint64_t size = recipe.spec.operand.size;
  const uint32_t pack = 16 % size == 0 ? how_many(size, 16) : 1;
  const uint32_t packs = how_many(size * pack * kScanThreads, kScanTileBytes);
  return {.threads = kScanThreads,
          .items = (packs - 1) | 1,
          .blocks = kScanSmallTiles,
          .pack = pack,
          .indirect = size > kScanWidestStaged,
          .portable = is_portable(recipe)};
}

Geometry merge_sort(const Recipe& recipe) {
  const Spec& spec = recipe.spec;
  const Type& key = spec.operand;
  const Type item = spec.items ? spec.items->in.value : Type{.size = 0};
  const Row* direct = row_for(kMerge, key.size + item.size);
  const Row& merge = direct != nullptr ? *direct : kMergeIndices;
  Geometry geometry{.threads = merge.threads,
                    .items = merge.items,
                    .residents = merge.residents,
                    .rows = std::min(merge.items, kFirstRunItems),
                    .blocks = kMergeSmallTiles,
                    .indirect = direct == nullptr,
                    .portable = is_portable(recipe)};

  const Row* radix = spec.items ? row_for(kRadixPairs, std::max(key.size, item.size))
                                : row_for(kRadixKeys, key.size);
  if (radix != nullptr && !spec.op.function && is_plain(spec.data) &&
      (!spec.items || is_plain(*spec.items)) && item.size / item.alignment <= kRadixMostItemWords) {
    geometry.items = geometry.rows;  // only short inputs merge, and fewer items compile sooner
    geometry.radix_threads = radix->threads;
    geometry.radix_items = radix->items;
    geometry.radix_residents = radix->residents;
    geometry.radix_from = kRadixFrom.at(std::countr_zero(key.size));
  } else {
    geometry.four_way_from = kFourWayFrom;
  }
  return geometry;
}

}  // namespace cccl_c::tuning
