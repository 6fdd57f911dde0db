// Sorts of many short segments, in the cache.
#include <array>

#include "cpu/merge.cuh"
#include "cpu/sort_passes.hpp"

namespace cccl_c::cpu {
namespace {

constexpr uint64_t kTileBytes = 16 << 10;
constexpr uint64_t kMostWords = 1024;
constexpr unsigned kIndexBits = 16;

struct Less {
  template <class Word>
  bool operator()(Word left, Word right) const {
    return left < right;
  }
};

// For each sorted position, where its element comes from. A word is a radix above an index, so one
// merge serves all types, and ties keep their order.
template <class Word>
void rank(const uint64_t* radixes, uint64_t n, rt::Lines lines, uint16_t* sources) {
  std::array<std::array<Word, kMostWords>, 3> words;
  for (uint64_t i = 0; i < n; ++i) words[0][i] = Word{radixes[i]} << kIndexBits | i;
  rt::SerialMerge<Less, Word, cccl_rt::Empty>::sort_lines(
      nullptr, {words[0].data()}, {words[1].data()}, {words[2].data()}, lines);
  for (uint64_t i = 0; i < n; ++i) sources[i] = static_cast<uint16_t>(words[2][i]);
}

}  // namespace

uint64_t room_for_lines(const Sorting& sorting, bool has_comparator) {
  return std::min(kTileBytes / sorting.pair_size(), has_comparator ? kTileBytes : kMostWords);
}

void sort_lines(const Sorting& sorting, rt::Lines lines, const RadixOrder& order) {
  const uint64_t n = sorting.n;
  const unsigned bits = order.bits();
  if (bits == 0) return sorting.copy_home();
  std::array<uint64_t, kMostWords> radixes;
  order.steps.whole(sorting.current.keys, n, order.begin_bit, UINT64_MAX >> (64 - bits),
                    radixes.data());
  std::array<uint16_t, kMostWords> sources;
  (bits + kIndexBits <= 64 ? rank<uint64_t> : rank<__uint128_t>)(radixes.data(), n, lines,
                                                                 sources.data());
  const auto move = [&](void* from, void* to, uint64_t size) {
    Buffer<kTileBytes> copy;
    if (from == to) from = std::memcpy(copy.data, from, n * size);
    gather(from, std::span<const uint16_t>(sources.data(), n), size, to);
  };
  move(sorting.current.keys, sorting.home.keys, sorting.key_size);
  if (sorting.item_size != 0) move(sorting.current.items, sorting.home.items, sorting.item_size);
}

void sort_lines(const Sorting& sorting, rt::Lines lines, const rt::SegmentSteps& steps,
                const void* state) {
  std::array<Buffer<kTileBytes + limits::kAlignment>, 2> buffers;
  const uint64_t items_at = padded(sorting.n * sorting.key_size);
  Sorting sorted = sorting;
  sorted.current = {buffers[0].data, buffers[0].data + items_at};
  steps.sort(state, sorting.current, {buffers[1].data, buffers[1].data + items_at}, sorted.current,
             lines);
  sorted.copy_home();
}

}  // namespace cccl_c::cpu
