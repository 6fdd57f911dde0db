// What the radix sort and the merge sort share.
#pragma once

#include "cpu/task_group.hpp"

namespace cccl_c::merge_sort {

using namespace cpu;

// A sort under way. Each pass reads `current` and writes other memory, so that a failure at any
// point leaves every element in `current`.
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

  // Where the next of `passes_left` passes writes, so that if possible the last ends at home.
  [[nodiscard]] rt::Columns target(uint64_t passes_left) const {
    if (current.keys == home.keys) return spare;
    return current.keys == spare.keys || passes_left % 2 == 1 ? home : spare;
  }
};

size_t radix_counter_bytes(uint64_t n);
void radix_passes(Sorting& sorting, Digits digits, void* counters, TaskGroup& tasks);

void merge_passes(Sorting& sorting, const rt::OrderSteps& order, const void* state,
                  TaskGroup& tasks);

}  // namespace cccl_c::merge_sort
