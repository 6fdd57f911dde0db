// Every tuning value, measured on an H100. Reduce and scan must use the same values on all
// architectures, since these decide the order of operations and so the bits of a float result.
#include "algorithms/tuning.hpp"

#include <algorithm>
#include <array>

namespace cccl_c::tuning {
namespace {

// The first row whose `bytes` is at least an element's applies.
struct Row {
  uint64_t bytes;
  uint32_t threads;
  uint32_t items;
};

// By input or accumulator, whichever is wider. Items are in bytes here.
constexpr uint32_t kReduceThreads = 256;
constexpr uint32_t kReduceBlocks = 2048;
constexpr uint32_t kReduceBytesInFlight = 64;  // for a thread
constexpr uint32_t kReduceOrderedBytes = 32;   // adjacent, for a thread, if order must be kept

constexpr uint32_t kScanThreads = 256;
constexpr uint32_t kScanTileBytes = 28 << 10;
constexpr uint32_t kScanSmallTiles = 256;
constexpr uint32_t kScanWidestStaged = 160;

// By key plus item. Odd counts keep threads on different banks of shared memory.
constexpr auto kMerge = std::to_array<Row>({
    {4, 256, 17},
    {8, 256, 15},
    {12, 256, 11},
    {16, 256, 9},
    {24, 256, 7},
    {32, 256, 5},
    {64, 128, 5},
    {96, 128, 3},
});
constexpr Row kMergeIndices{0, 256, 7};  // for anything wider
constexpr uint64_t kFourWayFrom = 3 << 20;

// By key plus item.
constexpr auto kRadix = std::to_array<Row>({
    {2, 512, 24},
    {4, 384, 20},
    {8, 384, 11},
    {12, 256, 14},
    {16, 256, 12},
    {24, 256, 8},
});
constexpr uint64_t kRadixFromPerKeyByte = 1 << 16;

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
  const uint32_t in_flight = std::min(how_many(size, kReduceBytesInFlight), 32U);
  const uint32_t items = how_many(size, spec.op.function ? kReduceOrderedBytes : 16);
  return {.threads = kReduceThreads,
          .items = items,
          .rows = std::max(in_flight / items, 1U),
          .blocks = kReduceBlocks,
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
  const uint64_t bytes = spec.operand.size + (spec.items ? spec.items->in.value.size : 0);
  const Row* direct = row_for(kMerge, bytes);
  const Row& merge = direct != nullptr ? *direct : kMergeIndices;
  Geometry geometry{.threads = merge.threads,
                    .items = merge.items,
                    .indirect = direct == nullptr,
                    .portable = is_portable(recipe)};

  const Row* radix = row_for(kRadix, bytes);
  if (radix != nullptr && !spec.op.function && is_plain(spec.data) &&
      (!spec.items || is_plain(*spec.items))) {
    geometry.radix_threads = radix->threads;
    geometry.radix_items = radix->items;
    geometry.radix_from = kRadixFromPerKeyByte * spec.operand.size;
  } else {
    geometry.four_way_from = kFourWayFrom;
  }
  return geometry;
}

}  // namespace cccl_c::tuning
