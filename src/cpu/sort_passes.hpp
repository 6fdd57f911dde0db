// What the radix sort, the quicksort and the merge sort share.
#pragma once

#include <array>

#include "cpu/key_ranks.hpp"
#include "cpu/task_group.hpp"

namespace cccl_c::cpu {

// A sort under way. A failure at any point leaves every element in `current`: a pass writes other
// memory, or else is whole at each checkpoint.
struct Sorting {
  uint64_t n;
  uint64_t key_size;
  uint64_t item_size;   // 0 if there are no items
  rt::Columns current;  // `home`, `spare` or the caller's input
  rt::Columns home;     // where the result belongs
  rt::Columns spare;

  [[nodiscard]] uint64_t pair_size() const { return key_size + item_size; }

  [[nodiscard]] rt::Columns from(rt::Columns columns, uint64_t index) const {
    return {element(columns.keys, index, key_size), element(columns.items, index, item_size)};
  }

  // The sort of some of the elements.
  [[nodiscard]] Sorting part(uint64_t begin, uint64_t count) const {
    return {
        count, key_size, item_size, from(current, begin), from(home, begin), from(spare, begin)};
  }

  void copy_home() const {
    std::memcpy(home.keys, current.keys, n * key_size);
    if (item_size != 0) std::memcpy(home.items, current.items, n * item_size);
  }

  // Where the next of `passes_left` passes writes, so that if possible the last ends at home.
  [[nodiscard]] rt::Columns target(uint64_t passes_left) const {
    if (current.keys == home.keys) return spare;
    return current.keys == spare.keys || passes_left % 2 == 1 ? home : spare;
  }
};

inline constexpr uint64_t kSortTileBytes = 16 << 10;

// The two sides of a merge in the cache. Each holds a tile's keys, and then its items.
struct MergeTiles {
  std::array<Buffer<kSortTileBytes + limits::kAlignment>, 2> sides;

  [[nodiscard]] rt::Columns columns(size_t side, uint64_t key_bytes) {
    return {sides[side].data, sides[side].data + padded(key_bytes)};
  }
};

// A built-in order: by these bits of each key's radix.
struct RadixOrder {
  RadixSteps steps;
  unsigned begin_bit;
  unsigned end_bit;

  [[nodiscard]] unsigned bits() const { return end_bit - begin_bit; }
  [[nodiscard]] unsigned digits() const { return cccl_rt::ceil_div(bits(), 8U); }
};

bool is_in_order(const Sorting& sorting, const RadixOrder& order, TaskGroup& tasks);

size_t radix_counter_bytes(uint64_t n);
// Nested tasks need no counters.
void radix_passes(Sorting& sorting, const RadixOrder& order, void* counters, TaskGroup& tasks);

// For keys without items. Ends at home.
void quicksort(Sorting& sorting, const KeyRanks& order, TaskGroup& tasks);

// `segment` is where the keys were in the input.
void merge_passes(Sorting& sorting, const Segment& segment, const rt::OrderSteps& order,
                  const void* state, TaskGroup& tasks);

// These sort each of some short lines from `current` to `home`, inside a task. Together the
// lines have at most room_for_lines() elements. A failure leaves `home` as it was.
uint64_t room_for_lines(const Sorting& sorting, bool has_comparator);
void sort_lines(const Sorting& sorting, rt::Lines lines, const RadixOrder& order);
void sort_lines(const Sorting& sorting, rt::Lines lines, const KeyRanks& order);  // not stable
void sort_lines(const Sorting& sorting, rt::Lines lines, const rt::SegmentSteps& steps,
                const void* state);

}  // namespace cccl_c::cpu
