#include "launch/sort_tuning.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "jit/glue.hpp"
#include "model/rules.hpp"

namespace cccl_c {
namespace {

using namespace sorts;

// Measured on an H100. The first row whose `bytes` is enough applies.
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

// A struct takes a register for each of its words, however short.
uint64_t register_bytes(const Type& type) {
  return type.is_struct() ? type.size * how_many(type.alignment, 4) : type.size;
}

}  // namespace

bool SortTuning::add_radix(const Spec& spec) {
  const Type& key = spec.iterators[kKeysIn].value;
  const Type& item = spec.iterators[kItemsIn].value;
  const Row* row = has_items(spec) ? row_for(kRadixPairs, std::max(key.size, item.size))
                                   : row_for(kRadixKeys, key.size);
  if (row == nullptr || has_comparator(spec) || item.size / item.alignment > kRadixMostItemWords) {
    return false;
  }
  radix_threads = row->threads;
  radix_items = row->items;
  radix_min_blocks = row->min_blocks;
  return true;
}

SortTuning SortTuning::of(const Spec& spec) {
  const Type& key = spec.iterators[kKeysIn].value;
  const Type& item = spec.iterators[kItemsIn].value;
  const uint64_t bytes = std::min(register_bytes(key) + register_bytes(item), kMerge.back().bytes);
  const Row* direct = row_for(kMerge, std::max(key.size + item.size, bytes));
  const Row& merge = direct != nullptr ? *direct : kMergeIndices;
  SortTuning tuning{.threads = merge.threads,
                    .items = merge.items,
                    .min_blocks = merge.min_blocks,
                    .first_run_items = std::min(merge.items, kFirstRunItems),
                    .blocks = kMergeSmallTiles,
                    .is_indirect = direct == nullptr,
                    .offers_11_and_13 = 1};

  if (tuning.add_radix(spec)) {
    // Only short inputs merge, and fewer items compile sooner.
    tuning.items = tuning.first_run_items;
    tuning.radix_from = kRadixFrom.at(std::countr_zero(key.size));
  } else {
    tuning.four_way_from = kFourWayFrom;
  }
  return tuning;
}

std::string sort_source(const Spec& spec, const SortTuning& tuning, std::vector<Constant> constants,
                        std::string_view merge_file, std::string_view radix_file) {
  const auto& iterators = spec.description->iterators;
  const std::string order =
      is_by_image(spec)
          ? fmt::format("ImageOrder<{}, {}, {}>", jit::spell(spec.iterators[kKeysIn].value),
                        spec.options == CCCL_DESCENDING, !spec.description->has_segments)
          : "type_of::op";
  const std::string preamble = fmt::format(
      "#define CCCL_RT_TRUSTED {:d}\n#define CCCL_RT_FOUR_WAY {:d}\n"
      "#define CCCL_RT_READS_ITERATOR {:d}\n"
      "namespace cccl_rt {{ using Op = {}; using KeysIn = type_of::{}; using ItemsIn = "
      "type_of::{};\n"
      "using KeysOut = type_of::{}; using ItemsOut = type_of::{}; }}\n",
      !has_comparator(spec), tuning.four_way_from != 0, reads_iterator(spec), order,
      iterators[kKeysIn].name, iterators[kItemsIn].name, iterators[kKeysOut].name,
      iterators[kItemsOut].name);
  constants.insert(constants.end(), {{"kThreads", tuning.threads},
                                     {"kItems", tuning.items},
                                     {"kMinBlocks", tuning.min_blocks},
                                     {"kIndirect", tuning.is_indirect},
                                     {"kRadixThreads", tuning.radix_threads},
                                     {"kRadixItems", tuning.radix_items},
                                     {"kRadixMinBlocks", tuning.radix_min_blocks}});
  return preamble + (tuning.radix_from != 0 ? kernel_source(constants, {merge_file, radix_file})
                                            : kernel_source(constants, {merge_file}));
}

OrderParameter::OrderParameter(const Spec& spec, const Launcher& launcher)
    : op_(is_by_image(spec) ? nullptr : launcher.op()) {
  const auto bits_below = [](uint64_t bit) {
    return bit >= 64 ? UINT64_MAX : (uint64_t{1} << bit) - 1;
  };
  const Call& call = launcher.call();
  mask_ = is_by_image(spec)
              ? bits_below(by_image(call).end_bit) - bits_below(by_image(call).begin_bit)
              : bits_below(key_bits(spec));
}

cccl_rt::SortBuffer take_sort_buffer(Arena& arena, const Spec& spec, uint64_t n) {
  return {arena.take<char>(n * spec.iterators[kKeysIn].value.size),
          arena.take<char>(n * spec.iterators[kItemsIn].value.size)};
}

void check_indirect_count(const Spec& spec, const SortTuning& tuning, uint64_t n) {
  if (tuning.is_indirect == 0 || n <= UINT32_MAX) return;
  throw refusal(
      CCCL_ERROR_UNSUPPORTED, "num_items", "is {}, but the limit for elements of {} bytes is {}", n,
      spec.iterators[kKeysIn].value.size + spec.iterators[kItemsIn].value.size, UINT32_MAX)
      .hint("sort the keys with indices as items");
}

bool can_work_in_outputs(const Image& image, const SortTuning& tuning) {
  return tuning.is_indirect == 0 && !image.can_throw() && keeps_type(image.spec(), kKeysIn) &&
         keeps_type(image.spec(), kItemsIn);
}

bool can_work_in_inputs(const Image& image, const SortTuning& tuning, const Call& call) {
  return call.shape.may_overwrite && can_work_in_outputs(image, tuning) &&
         !reads_iterator(image.spec());
}

}  // namespace cccl_c
