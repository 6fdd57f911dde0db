// Stable radix sort, a byte at a time from the lowest, for built-in orderings. Only the digits
// depend on the key's type: keys and items are moved as plain bytes.
#include <algorithm>
#include <array>

#include "cpu/sort_passes.hpp"

namespace cccl_c::cpu {
namespace {

constexpr size_t kBuckets = 256;
constexpr uint64_t kBlock = 2048;
constexpr size_t kBatch = 4;
constexpr uint64_t kShortestPart = 1 << 16;
constexpr uint64_t kMostParts = 128;
constexpr size_t kLineBytes = 128;

// For each digit, how many keys of a part have it, and later where the next of them goes.
using Counters = std::array<uint64_t, kBuckets>;

// The digits of one part's keys in one place.
struct PartDigits {
  Radixes<uint8_t> digits;
  void* keys;
  uint64_t key_size;
  uint64_t n;
  unsigned shift;
  uint8_t mask;
  // The last position of the whole sort. Where segments overlap, another thread can change a key
  // after it was counted, and so send it further.
  uint64_t last;

  // For each key in turn, advances its digit's counter and calls visit(index, digit, old count).
  template <class Visit>
  void tally(Counters& counters, Visit visit) const {
    TileFrame frame;
    auto& block = frame.make<std::array<uint8_t, kBlock>>();
    for (uint64_t begin = 0; begin < n; begin += kBlock) {
      Tracker::checkpoint();
      const uint64_t count = std::min(kBlock, n - begin);
      digits(element(keys, begin, key_size), count, shift, mask, block.data());
      uint64_t i = 0;
      // A batch's loads come before the stores whose addresses they decide, so that they overlap.
      for (; i + kBatch <= count; i += kBatch) {
        std::array<uint8_t, kBatch> digit;
        std::array<uint64_t, kBatch> old;
        for (size_t k = 0; k < kBatch; ++k) digit[k] = block[i + k];
        for (size_t k = 0; k < kBatch; ++k) old[k] = counters[digit[k]]++;
#pragma GCC unroll 4
        for (size_t k = 0; k < kBatch; ++k) visit(begin + i + k, digit[k], old[k]);
      }
      for (; i < count; ++i) visit(begin + i, block[i], counters[block[i]]++);
    }
  }
};

void count(const PartDigits& part, Counters& counters) {
  counters = {};
  part.tally(counters, [](uint64_t, uint8_t, uint64_t) {});
}

// `Size` is a number, or a constant so that each copy is one move.
template <class Size>
void scatter_directly(const PartDigits& part, Counters next, void* from, void* to, Size size) {
  part.tally(next, [=, last = part.last](uint64_t i, uint8_t, uint64_t position) {
    std::memcpy(element(to, std::min(position, last), size), element(from, i, size), size);
  });
}

// Collects whole cache lines first. Without that, buckets that start a power of two apart, as
// they do for evenly spread keys, evict each other on every store.
template <size_t size>
void scatter(const PartDigits& part, const Counters& first, void* from, void* to) {
  constexpr uint64_t kLine = kLineBytes / size;
  if (part.n < kBuckets * kLine) {
    return scatter_directly(part, first, from, to, std::integral_constant<size_t, size>{});
  }
  TileFrame frame;
  auto& lines = frame.make<std::array<std::array<std::byte, kLineBytes>, kBuckets>>();
  Counters seen{};
  part.tally(seen, [&, from, to](uint64_t i, uint8_t digit, uint64_t rank) {
    std::memcpy(element(&lines[digit], rank % kLine, size), element(from, i, size), size);
    if (rank % kLine == kLine - 1) [[unlikely]] {
      std::byte* target = element(to, std::min(first[digit] + rank, part.last) + 1 - kLine, size);
      std::memcpy(target, &lines[digit], kLineBytes);
      // Hardware cannot follow so many streams.
      __builtin_prefetch(target + kLineBytes + kLineBytes / 2 - 1, 1);
      __builtin_prefetch(target + 2 * kLineBytes - 1, 1);
    }
  });
  for (size_t digit = 0; digit < kBuckets; ++digit) {
    const uint64_t left = seen[digit] % kLine;
    const uint64_t end = std::min(first[digit] + seen[digit], part.last + 1);
    std::memcpy(element(to, end - left, size), &lines[digit], left * size);
  }
}

void scatter(const PartDigits& part, const Counters& next, void* from, void* to, uint64_t size) {
  switch (size) {
    case 0: return;
    case 1: return scatter<1>(part, next, from, to);
    case 2: return scatter<2>(part, next, from, to);
    case 4: return scatter<4>(part, next, from, to);
    case 8: return scatter<8>(part, next, from, to);
    case 16: return scatter<16>(part, next, from, to);
    default: return scatter_directly(part, next, from, to, size);
  }
}

// Turns counts into positions. False if all keys have the same digit, so that none would move.
bool assign_positions(std::span<Counters> parts, uint64_t n) {
  uint64_t position = 0;
  for (size_t digit = 0; digit < kBuckets; ++digit) {
    const uint64_t first = position;
    for (Counters& part : parts) position += std::exchange(part[digit], position);
    if (position - first == n) return false;
  }
  return true;
}

Parts parts_of(uint64_t n, const TaskGroup& tasks) {
  return {n, std::max(kShortestPart, cccl_rt::ceil_div(n, tasks.is_nested() ? 1 : kMostParts))};
}

}  // namespace

// Gives up at the first block that is out of order, so that other input pays next to nothing.
bool is_in_order(const Sorting& sorting, const RadixOrder& order, TaskGroup& tasks) {
  if (order.bits() == 0) return true;
  constexpr uint64_t kPairs = 128;
  const Parts parts = parts_of(sorting.n, tasks);
  const uint64_t mask = UINT64_MAX >> (64 - order.bits());
  std::atomic<bool> holds = true;
  tasks.for_each(parts.count(), [&](uint64_t part) {
    std::array<uint64_t, kPairs + 1> radixes;
    for (uint64_t i = parts.begin(part); i < parts.end(part) && holds; i += kPairs) {
      if (i % kShortestPart < kPairs) Tracker::checkpoint();
      const std::span block(radixes.data(), std::min(kPairs + 1, sorting.n - i));
      order.steps.whole(sorting.from(sorting.current, i).keys, block.size(), order.begin_bit, mask,
                        block.data());
      if (!std::ranges::is_sorted(block)) holds = false;
    }
  });
  return holds;
}

size_t radix_counter_bytes(uint64_t n) {
  return n <= kShortestPart
             ? 0
             : sizeof(Counters) * std::min(kMostParts, cccl_rt::ceil_div(n, kShortestPart));
}

void radix_passes(Sorting& sorting, const RadixOrder& order, void* counters, TaskGroup& tasks) {
  const Parts parts = parts_of(sorting.n, tasks);
  Counters only;
  const std::span tables(parts.count() == 1 ? &only : static_cast<Counters*>(counters),
                         parts.count());
  for (unsigned place = 0; place < order.digits(); ++place) {
    const unsigned shift = order.begin_bit + 8 * place;
    const auto mask = static_cast<uint8_t>((1U << std::min(order.end_bit - shift, 8U)) - 1);
    const auto source = [&](uint64_t part) {
      return sorting.from(sorting.current, parts.begin(part));
    };
    const auto digits_of = [&](uint64_t part) {
      return PartDigits{
          order.steps.digits, source(part).keys, sorting.key_size, parts.size(part), shift, mask,
          sorting.n - 1};
    };
    tasks.for_each(parts.count(), [&](uint64_t part) { count(digits_of(part), tables[part]); });
    if (!assign_positions(tables, sorting.n)) continue;

    const rt::Columns to = sorting.target(order.digits() - place);
    tasks.for_each(parts.count(), [&](uint64_t part) {
      scatter(digits_of(part), tables[part], source(part).keys, to.keys, sorting.key_size);
      scatter(digits_of(part), tables[part], source(part).items, to.items, sorting.item_size);
    });
    sorting.current = to;
  }
}

}  // namespace cccl_c::cpu
