// Quicksort in vector instructions, for keys without items. It is not stable, which only floats
// could show: keys that tie but differ are set aside first, and put back in their old order.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "cpu/sort_passes.hpp"
#include "cpu/thread_settings.hpp"

namespace cccl_c::cpu {
namespace {

using simd::Ranks;

constexpr uint64_t kBlockBytes = 4 << 10;
constexpr uint64_t kShortestPart = 1 << 13;
constexpr uint64_t kMostParts = 256;
// A leaf is sorted with no checkpoint, in about 30 ms at most.
constexpr uint64_t kLongestLeaf = 5 << 19;
constexpr uint64_t kShortestLeaf = 1 << 14;
constexpr uint32_t kSamples = 511;

// Positions whose keys are yet to be sorted, and the ranks that they can have.
struct Span {
  uint64_t begin;
  uint64_t n;
  Ranks ranks;
  unsigned depth;
};

class Quicksort {
 public:
  Quicksort(Sorting& sorting, const KeyRanks& order, TaskGroup& tasks)
      : sorting_(sorting),
        order_(order),
        tasks_(tasks),
        size_(sorting.key_size),
        block_(kBlockBytes / size_),
        threads_(tasks.is_nested() || sorting.n <= kShortestLeaf ? 1 : thread_limit()) {}

  void run() {
    const Parts parts = parts_of(sorting_.n, kMostParts);
    TileFrame frame;
    auto& tied = frame.make<std::array<Counts, 2>>();
    tasks_.for_each(parts.count(), [&](uint64_t part) {
      for (Counts& counts : tied) counts[part] = 0;
      for_each_block(parts, part, [&](uint64_t begin, uint64_t count) {
        if (sorting_.current.keys != sorting_.home.keys) sorting_.part(begin, count).copy_home();
        for (size_t i = 0; i < order_.ties().size(); ++i) {
          tied[i][part] += order_.count(key(begin), count, order_.ties()[i]);
        }
      });
    });
    sorting_.current = sorting_.home;

    std::array<uint64_t, 3> aside{};  // where each kind of tie starts in the spare
    for (size_t i = 0; i < order_.ties().size(); ++i) {
      aside[i + 1] = set_aside(order_.ties()[i], parts, tied[i], aside[i]);
    }
    sort();
    for (size_t i = 0; i < order_.ties().size(); ++i) {
      put_back(order_.ties()[i], {aside[i], aside[i + 1]});
    }
  }

 private:
  using Counts = std::array<uint64_t, kMostParts>;

  [[nodiscard]] std::byte* key(uint64_t i) const { return element(sorting_.home.keys, i, size_); }
  [[nodiscard]] std::byte* spare(uint64_t i) const {
    return element(sorting_.spare.keys, i, size_);
  }

  static Parts parts_of(uint64_t n, uint64_t most) {
    return {n, std::max(kShortestPart, cccl_rt::ceil_div(n, std::min(most, kMostParts)))};
  }

  template <class Visit>
  void for_each_block(Parts parts, uint64_t part, Visit visit) const {
    const Parts blocks{parts.size(part), 4 * block_};
    for (uint64_t i = 0; i < blocks.count(); ++i) {
      Tracker::checkpoint();
      visit(parts.begin(part) + blocks.begin(i), blocks.size(i));
    }
  }

  // Copies the keys with these ranks to the spare from `first` on, and gives their end. Where
  // segments overlap, another thread can change a key after it was counted.
  uint64_t set_aside(Ranks ranks, Parts parts, Counts& ends, uint64_t first) {
    uint64_t end = first;
    for (uint64_t part = 0; part < parts.count(); ++part) {
      ends[part] = end = std::min(end + ends[part], sorting_.n);
    }
    if (end - first < 2) return first;
    tasks_.for_each(parts.count(), [&](uint64_t part) {
      uint64_t next = part != 0 ? ends[part - 1] : first;
      for_each_block(parts, part, [&](uint64_t begin, uint64_t count) {
        if (next == ends[part]) return;
        TileFrame frame;
        auto& kept = frame.make<Buffer<4 * kBlockBytes>>();
        count = order_.partition(key(begin), count, ranks, kept.data, count);
        count = std::min(count, ends[part] - next);
        std::memcpy(spare(std::exchange(next, next + count)), kept.data, count * size_);
      });
    });
    return end;
  }

  void put_back(Ranks ranks, rt::Range aside) {
    const Parts parts = parts_of(aside.end - aside.begin, kMostParts);
    if (parts.n == 0) return;
    uint64_t first = 0;
    for (uint64_t last = sorting_.n - parts.n; first < last;) {
      const uint64_t middle = first + (last - first) / 2;
      order_.rank_of(key(middle)) < ranks.first ? first = middle + 1 : last = middle;
    }
    const Tracker::Uninterrupted whole;
    tasks_.for_each(parts.count(), [&](uint64_t part) {
      std::memcpy(key(first + parts.begin(part)), spare(aside.begin + parts.begin(part)),
                  parts.size(part) * size_);
    });
  }

  // All threads share each partition, until there are enough leaves to keep them busy apart.
  void sort() {
    // At least two for each thread, allowing for pivots that are a little off.
    const uint64_t share = threads_ == 1 ? sorting_.n : sorting_.n / threads_ * 5 / 8;
    const uint64_t longest = std::clamp(share, kShortestLeaf, kLongestLeaf);
    const unsigned deepest = 2 * std::bit_width(sorting_.n);
    std::array<Span, 64> waiting;  // the shorter side goes first, so lengths halve along this
    size_t count = 0;
    waiting[count++] = {0, sorting_.n, order_.all(), 0};
    while (count != 0) {
      const Span span = waiting[--count];
      if (span.n < 2 || span.ranks.first == span.ranks.last) continue;
      if (span.n <= longest) {
        if (leaf_count_ == leaves_.size()) sort_leaves();
        leaves_[leaf_count_++] = {span.begin, span.begin + span.n};
        continue;
      }
      // The ranks shrink with every split. Halving them bounds the time that bad samples can waste.
      const auto [first, last] = span.ranks;
      const uint64_t pivot = span.depth < deepest ? std::clamp(median(span), first, last - 1)
                                                  : std::midpoint(first, last);
      const uint64_t low = partition(span, {first, pivot});
      waiting[count++] = {span.begin, low, {first, pivot}, span.depth + 1};
      waiting[count++] = {span.begin + low, span.n - low, {pivot + 1, last}, span.depth + 1};
      if (low < span.n - low) std::swap(waiting[count - 2], waiting[count - 1]);
    }
    sort_leaves();
  }

  void sort_leaves() {
    const std::span leaves(leaves_.data(), std::exchange(leaf_count_, 0));
    std::ranges::sort(leaves, std::greater{}, [](rt::Range leaf) { return leaf.end - leaf.begin; });
    tasks_.for_each(leaves.size(), [&](uint64_t i) {
      order_.sort(key(leaves[i].begin), leaves[i].end - leaves[i].begin);
    });
  }

  // The rank in the middle of a sample.
  [[nodiscard]] uint64_t median(const Span& span) const {
    TileFrame frame;
    auto& sample = frame.make<Buffer<kSamples * sizeof(uint64_t)>>();
    const uint64_t stride = span.n / kSamples;
    for (uint64_t i = 0; i < kSamples; ++i) {
      const uint64_t jitter = (i * i * 0x9E3779B97F4A7C15 >> 24) % stride;  // against periodic keys
      copy_element(element(sample.data, i, size_), key(span.begin + i * stride + jitter), size_);
    }
    order_.sort(sample.data, kSamples);
    return order_.rank_of(element(sample.data, kSamples / 2, size_));
  }

  // Moves the keys with these ranks to the front, and gives their number. Each part does so on its
  // own, and then those on the wrong side of the whole change places.
  uint64_t partition(const Span& span, Ranks ranks) {
    const Parts parts =
        parts_of(span.n, std::max(threads_ == 1 ? 1 : 2 * threads_, span.n / kLongestLeaf));
    Counts lows;
    tasks_.for_each(parts.count(), [&](uint64_t part) {
      lows[part] = partition_part(span.begin + parts.begin(part), parts.size(part), ranks);
    });
    const uint64_t border = std::reduce(lows.begin(), lows.begin() + parts.count());
    const auto early_highs = [&](uint64_t part) {
      return rt::Range{std::min(parts.begin(part) + lows[part], border),
                       std::min(parts.end(part), border)};
    };
    const auto late_lows = [&](uint64_t part) {
      return rt::Range{std::max(parts.begin(part), border),
                       std::max(parts.begin(part) + lows[part], border)};
    };
    // The positions from the misplaced key with this number to the end of its part's.
    const auto from = [](auto misplaced, uint64_t number) {
      for (uint64_t part = 0;; ++part) {
        const auto [begin, end] = misplaced(part);
        if (number < end - begin) return rt::Range{begin + number, end};
        number -= end - begin;
      }
    };
    uint64_t misplaced = 0;
    for (uint64_t part = 0; part < parts.count(); ++part) {
      misplaced += early_highs(part).end - early_highs(part).begin;
    }
    const Parts swaps = parts_of(misplaced, parts.count());
    tasks_.for_each(swaps.count(), [&](uint64_t part) {
      for (uint64_t i = swaps.begin(part); i < swaps.end(part);) {
        const rt::Range high = from(early_highs, i);
        const rt::Range low = from(late_lows, i);
        const uint64_t count =
            std::min<uint64_t>({high.end - high.begin, low.end - low.begin, swaps.end(part) - i});
        std::swap_ranges(key(span.begin + high.begin), key(span.begin + high.begin + count),
                         key(span.begin + low.begin));
        i += count;
      }
    });
    return border;
  }

  // Two blocks from each end are held back. The next block comes from the end with less room, which
  // leaves room for a whole block at both.
  [[nodiscard]] uint64_t partition_part(uint64_t begin, uint64_t n, Ranks ranks) const {
    TileFrame frame;
    auto& held = frame.make<Buffer<5 * kBlockBytes>>();
    const uint64_t held_count = std::min(n, 4 * block_ + n % block_);
    rt::Range unread{begin + held_count / 2, begin + n - (held_count - held_count / 2)};
    rt::Range unwritten{begin, begin + n};
    std::memcpy(held.data, key(begin), held_count / 2 * size_);
    std::memcpy(element(held.data, held_count / 2, size_), key(unread.end),
                (unwritten.end - unread.end) * size_);
    const auto deal = [&](const void* keys, uint64_t count) {
      const uint64_t low = order_.partition(keys, count, ranks, key(unwritten.begin),
                                            unwritten.end - unwritten.begin);
      unwritten = {unwritten.begin + low, unwritten.end - (count - low)};
    };
    while (unread.begin != unread.end) {
      const bool from_front = unread.begin - unwritten.begin <= unwritten.end - unread.end;
      deal(key(from_front ? (unread.begin += block_) - block_ : unread.end -= block_), block_);
    }
    deal(held.data, held_count);
    return unwritten.begin - begin;
  }

  Sorting& sorting_;
  const KeyRanks& order_;
  TaskGroup& tasks_;
  uint64_t size_;
  uint64_t block_;
  uint64_t threads_;
  std::array<rt::Range, kMostParts> leaves_;
  size_t leaf_count_ = 0;
};

}  // namespace

void quicksort(Sorting& sorting, const KeyRanks& order, TaskGroup& tasks) {
  TileFrame().make<Quicksort>(sorting, order, tasks).run();
}

}  // namespace cccl_c::cpu
