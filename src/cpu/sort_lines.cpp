// Sorts of many short segments, in the cache.
#include <array>
#include <bit>
#include <numeric>

#include "cpu/sort_passes.hpp"

namespace cccl_c::cpu {
namespace {

constexpr uint64_t kMostRadixes = 2048;
constexpr uint64_t kBuckets = 256;
// What a radix pass costs for each key, in comparisons.
constexpr uint64_t kPassCost = 4;

// Built-in orders sort the positions of keys by their radixes, so one sort serves all types.
using Positions = std::array<uint16_t, kMostRadixes>;

// A key goes after all that are smaller, and those that are equal and earlier.
void sort_by_counting(const uint64_t* radixes, rt::Lines lines, Positions& sorted) {
  for (uint64_t line = 0, begin = 0; line < lines.count; begin = lines.ends[line++]) {
    const uint64_t end = lines.ends[line];
    for (uint64_t i = begin; i < end; ++i) {
      uint64_t position = begin;
      for (uint64_t k = begin; k < i; ++k) position += radixes[k] <= radixes[i] ? 1 : 0;
      for (uint64_t k = i + 1; k < end; ++k) position += radixes[k] < radixes[i] ? 1 : 0;
      sorted[position] = i;
    }
  }
}

// One radix sort of all lines together, in which a key's line is its highest digit. Keys differ
// only in the `varying` bits.
void sort_by_digits(const uint64_t* radixes, uint64_t n, uint64_t varying, rt::Lines lines,
                    Positions& sorted) {
  TileFrame frame;
  auto& buffers = frame.make<std::array<Positions, 2>>();
  uint16_t* from = buffers[0].data();
  uint16_t* to = buffers[1].data();
  std::iota(from, from + n, 0);
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if (static_cast<uint8_t>(varying >> shift) == 0) continue;
    std::array<uint8_t, kMostRadixes> digit;
    for (uint64_t i = 0; i < n; ++i) digit[i] = static_cast<uint8_t>(radixes[i] >> shift);
    std::array<uint32_t, kBuckets> next{};
#pragma GCC unroll 4
    for (uint64_t i = 0; i < n; ++i) ++next[digit[i]];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
#pragma GCC unroll 4
    for (uint64_t i = 0; i < n; ++i) to[next[digit[from[i]]]++] = from[i];
    std::swap(from, to);
  }
  if (lines.count == 1) return static_cast<void>(std::copy_n(from, n, sorted.begin()));

  uint16_t* line_of = to;
  auto& next = frame.make<std::array<uint32_t, kMostRadixes>>();
  for (uint64_t line = 0, begin = 0; line < lines.count; begin = lines.ends[line++]) {
    next[line] = begin;
    std::fill(line_of + begin, line_of + lines.ends[line], line);
  }
#pragma GCC unroll 4
  for (uint64_t i = 0; i < n; ++i) sorted[next[line_of[from[i]]]++] = from[i];
}

uint64_t comparisons(rt::Lines lines) {
  uint64_t total = 0;
  for (uint64_t line = 0, begin = 0; line < lines.count; begin = lines.ends[line++]) {
    total += (lines.ends[line] - begin) * (lines.ends[line] - begin);
  }
  return total;
}

}  // namespace

uint64_t room_for_lines(const Sorting& sorting, bool has_comparator) {
  return std::min(kSortTileBytes / sorting.pair_size(),
                  has_comparator ? kSortTileBytes : kMostRadixes);
}

void sort_lines(const Sorting& sorting, rt::Lines lines, const RadixOrder& order) {
  const uint64_t n = sorting.n;
  const unsigned bits = order.bits();
  if (bits == 0) return sorting.copy_home();
  TileFrame frame;
  auto& radixes = frame.make<std::array<uint64_t, kMostRadixes>>();
  order.steps.whole(sorting.current.keys, n, order.begin_bit, UINT64_MAX >> (64 - bits),
                    radixes.data());
  auto& sources = frame.make<Positions>();
  uint64_t varying = 0;
  for (uint64_t i = 0; i < n; ++i) varying |= radixes[i] ^ radixes[0];
  const uint64_t passes = cccl_rt::ceil_div<uint64_t>(std::bit_width(varying), 8) + 1;
  if (comparisons(lines) <= passes * (kPassCost * n + kBuckets)) {
    sort_by_counting(radixes.data(), lines, sources);
  } else {
    sort_by_digits(radixes.data(), n, varying, lines, sources);
  }
  auto& copy = frame.make<Buffer<kSortTileBytes>>();
  const auto move = [&](void* from, void* to, uint64_t size) {
    if (from == to) from = std::memcpy(copy.data, from, n * size);
    gather(from, std::span<const uint16_t>(sources.data(), n), size, to);
  };
  move(sorting.current.keys, sorting.home.keys, sorting.key_size);
  if (sorting.item_size != 0) move(sorting.current.items, sorting.home.items, sorting.item_size);
}

void sort_lines(const Sorting& sorting, rt::Lines lines, const KeyRanks& order) {
  if (sorting.current.keys != sorting.home.keys) sorting.copy_home();
  order.sort(sorting.home.keys, lines);
}

void sort_lines(const Sorting& sorting, rt::Lines lines, const rt::SegmentSteps& steps,
                const void* state) {
  TileFrame frame;
  auto& tiles = frame.make<MergeTiles>();
  const uint64_t key_bytes = sorting.n * sorting.key_size;
  Sorting sorted = sorting;
  sorted.current = tiles.columns(0, key_bytes);
  steps.sort(state, sorting.current, tiles.columns(1, key_bytes), sorted.current, lines);
  sorted.copy_home();
}

}  // namespace cccl_c::cpu
