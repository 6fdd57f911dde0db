// Stable sort of keys, or of keys and items.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::merge_sort {

enum : Slot { kKeysIn, kItemsIn, kKeysOut, kItemsOut };

struct Tuning {
  uint64_t threads;
  uint64_t items;            // adjacent elements for a thread
  uint64_t min_blocks;       // that an SM must have the registers for
  uint64_t first_run_items;  // the least `items` of the first kernel
  uint64_t blocks;           // a tile stays short until there would be more than this
  uint64_t four_way_from;    // the least n for four-way merges, or 0 for never
  uint64_t radix_from;       // likewise for radix sort
  uint64_t radix_threads;
  uint64_t radix_items;
  uint64_t radix_min_blocks;
  uint64_t is_indirect;  // wide elements are sorted by index

  [[nodiscard]] bool is_valid() const {
    return is_block_size(threads) && threads >= 128 && within(items, 1024) &&
           within(first_run_items, 1024) && within(blocks, INT32_MAX) &&
           (radix_from == 0 || (within(radix_threads, 1024) && within(radix_items, 1024)));
  }
};

extern const Algorithm algorithm;

inline bool has_items(const Spec& spec) { return !spec.iterators[kItemsIn].is_absent(); }
inline bool has_comparator(const Spec& spec) { return spec.operators[0].function.has_value(); }

// Whether this input and its output are pointers to one type.
inline bool keeps_type(const Spec& spec, Slot in) {
  const Iterator& out = spec.iterators[in + kKeysOut];
  return !out.custom && out.value == spec.iterators[in].value;
}

Tuning tune(const Spec& spec);

size_t cpu_storage(const Spec& spec, const Call& call);
void run_on_cpu(const cpu::Code& code, const Call& call);

// cccl_merge_sort.
void sort_in_one_call(void* keys, cccl_type_enum key_type, void* values, size_t value_size,
                      uint64_t n, cccl_op_kind_t order, cccl_stream_t stream);

}  // namespace cccl_c::merge_sort
