// What the GPU versions of all sorts have in common.
#pragma once

#include "launch/backend.hpp"
#include "model/sorts.hpp"

namespace cccl_c {

struct SortTuning {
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
  uint64_t is_indirect;       // wide elements are sorted by index
  uint64_t offers_11_and_13;  // as `items`, beside 5, 9 and 17; stored builds may not

  static SortTuning of(const Spec& spec);
  // Whether the keys and items can take a radix sort. If so, fills in its three constants.
  bool add_radix(const Spec& spec);

  [[nodiscard]] uint64_t most_threads() const { return std::max(threads, radix_threads); }
  [[nodiscard]] bool is_valid() const {
    return is_block_size(threads) && threads >= 128 && within(items, 1024) &&
           within(first_run_items, 1024) && within(blocks, INT32_MAX) &&
           (radix_from == 0 || (within(radix_threads, 1024) && within(radix_items, 1024)));
  }
};

// Defines what device/sort_parts.cuh expects, and Tuning with these further constants.
std::string sort_source(const Spec& spec, const SortTuning& tuning, std::vector<Constant> constants,
                        std::string_view merge_file, std::string_view radix_file);

// A kernel's Op parameter.
class OrderParameter {
 public:
  OrderParameter(const Spec& spec, const Launcher& launcher);

  [[nodiscard]] const void* bytes() const { return op_ != nullptr ? op_ : &mask_; }
  // The bits of a key's image that count.
  [[nodiscard]] uint64_t mask() const { return mask_; }

 private:
  const void* op_;
  uint64_t mask_;
};

// For n keys and their items.
cccl_rt::SortBuffer take_sort_buffer(Arena& arena, const Spec& spec, uint64_t n);

// An indirect sort's indices have 32 bits.
void check_indirect_count(const Spec& spec, const SortTuning& tuning, uint64_t n);

// Whether a sort may keep elements in its outputs between passes. A throw must find them unchanged.
bool can_work_in_outputs(const Image& image, const SortTuning& tuning);
// Whether it may do the same in its inputs.
bool can_work_in_inputs(const Image& image, const SortTuning& tuning, const Call& call);

}  // namespace cccl_c
