#include "launch/sort.hpp"

#include <algorithm>
#include <bit>

namespace cccl_c {
namespace {

using namespace sorts;
using cccl_rt::ceil_div;
using cccl_rt::kRadixDigits;
using cccl_rt::kSplitThreads;
using cccl_rt::SortBuffer;
using cccl_rt::u64;

enum Kernel : uint8_t {
  sort_tiles,
  split,
  merge,
  finish,
  check_order,
  count_digits,
  radix_pass,
  gather
};

constexpr uint64_t kLoopingBlocksPerSm = 4;  // for kernels whose blocks loop over the input

bool reaches(uint64_t n, uint64_t threshold) { return threshold != 0 && n >= threshold; }

}  // namespace

std::string SortLaunch::source(const Spec& spec, const Tuning& tuning) {
  return sort_source(spec, tuning, {}, "device/merge_kernels.cuh", "device/radix_kernels.cuh");
}

KernelNames SortLaunch::kernels(const Spec& spec, const Tuning& tuning) {
  const bool has_radix = tuning.radix_from != 0;
  return {"cccl_rt_sort_tiles",
          tuning.four_way_from != 0 ? "cccl_rt_split" : nullptr,
          "cccl_rt_merge",
          "cccl_rt_finish",
          has_comparator(spec) ? "cccl_rt_check_order" : nullptr,
          has_radix ? "cccl_rt_count_digits" : nullptr,
          has_radix ? "cccl_rt_radix_pass" : nullptr,
          has_radix && reads_iterator(spec) ? "cccl_rt_gather" : nullptr};
}

SortLaunch::SortLaunch(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
    : spec_(image.spec()),
      tuning_(tuning),
      n_(call.n),
      tile_(tuning.threads * tuning.items),
      key_size_(spec_.iterators[kKeysIn].value.size),
      item_size_(spec_.iterators[kItemsIn].value.size),
      uses_output_(can_work_in_outputs(image, tuning)),
      uses_input_(can_work_in_inputs(image, tuning, call)),
      gathers_(spec_.iterators[kKeysIn].custom || (reads_iterator(spec_) && image.can_throw())) {
  const uint64_t n = call.n;
  check_indirect_count(spec_, tuning, n);
  args_.broken_pass = arena.take<uint32_t>(1);
  // No pass has three times the tiles that n alone would make. Each has four splits.
  const uint64_t tiles = std::max(std::min<uint64_t>(ceil_div(n, tuning_.threads), tuning_.blocks),
                                  ceil_div(n, tile_));
  args_.tiles = static_cast<uint32_t>(3 * tiles);
  const bool uses_splits = has_comparator(spec_) || tuning_.four_way_from != 0;
  args_.splits = arena.take<u64>(uses_splits ? tiles * 4 * 3 : 0);
  if (tuning_.is_indirect != 0) {
    args_.originals = take_sort_buffer(arena, spec_, n);
    spare_ = {arena.take<uint32_t>(n)};
    main_ = {arena.take<uint32_t>(n)};
  } else {
    spare_ = uses_input_ ? SortBuffer{call.iterators[kKeysIn], call.iterators[kItemsIn]}
                         : take_sort_buffer(arena, spec_, n);
    main_ = uses_output_ ? SortBuffer{call.iterators[kKeysOut], call.iterators[kItemsOut]}
                         : take_sort_buffer(arena, spec_, n);
  }
  if (reaches(n, tuning_.radix_from)) take_radix_storage(arena);
}

void SortLaunch::launch(Launcher& launcher) {
  if (n_ == 0) return;
  const Call& call = launcher.call();
  const OrderParameter order(spec_, launcher);
  const uint64_t looping_blocks = kLoopingBlocksPerSm * launcher.device().multiprocessors;
  const bool by_radix = reaches(n_, tuning_.radix_from);
  by_radix ? launch_radix(launcher, order.mask(), looping_blocks)
           : launch_merges(launcher, order.bytes());
  if (uses_input_ && args_.to.keys == spare_.keys) {
    *by_image(call).selector = 0;
    return;
  }

  const auto write = [&](cccl_rt::SortOutputs which) {
    launcher.launch(finish, std::min(ceil_div(n_, tile_), 2 * looping_blocks), tuning_.threads,
                    {&args_, &which, launcher.iterator(kKeysOut), launcher.iterator(kItemsOut)});
  };
  const bool keys_by_iterator = spec_.iterators[kKeysOut].custom.has_value();
  const bool may_break = has_comparator(spec_) && args_.pass != 0;
  if (has_items(spec_) && spec_.iterators[kItemsOut].custom.has_value() != keys_by_iterator) {
    // The iterator may throw, and the pointer may be the input, so the pointer comes last.
    write(keys_by_iterator ? cccl_rt::output_keys : cccl_rt::output_items);
    write(keys_by_iterator ? cccl_rt::output_items : cccl_rt::output_keys);
  } else if (!uses_output_ || args_.to.keys != main_.keys || may_break) {
    write(cccl_rt::output_both);
  }
  if (has_comparator(spec_) && call.mode >= CCCL_CHECK_STRICT) {
    launcher.launch(check_order, std::min(ceil_div(n_, tuning_.threads), looping_blocks),
                    tuning_.threads, {&args_, order.bytes()});
  }
}

// Sets the buffer that the first kernel writes, so that `swaps` more end in the main one if
// possible. If the output may hold the input, the first kernel must not overwrite it.
void SortLaunch::start_buffers(uint64_t swaps, bool must_spare_output) {
  const bool starts_in_main = swaps % 2 == 0 && !must_spare_output;
  args_.to = starts_in_main ? main_ : spare_;
  args_.from = starts_in_main ? spare_ : main_;
}

// The fewest elements for a thread that the kernels offer, with which `blocks` blocks take all.
uint64_t SortLaunch::items_for(uint64_t blocks) const {
  const uint64_t needed = ceil_div(n_, blocks * tuning_.threads);
  for (const uint64_t items : {5, 9, 11, 13, 17}) {
    if (tuning_.offers_11_and_13 == 0 && (items == 11 || items == 13)) continue;
    if (needed <= items) return std::min(items, tuning_.items);
  }
  return tuning_.items;
}

void SortLaunch::launch_merges(Launcher& launcher, const void* order) {
  // Long first runs save passes. Merging is quickest spread over many blocks.
  const uint64_t merge_items = items_for(tuning_.blocks);
  const uint64_t least_items = std::max(merge_items, tuning_.first_run_items);
  const uint64_t tiles = std::bit_ceil(ceil_div(n_, least_items * tuning_.threads));
  args_.items_per_thread = std::max(items_for(tiles), merge_items);
  const uint64_t first_run = uint64_t{args_.items_per_thread} * tuning_.threads;

  args_.ways = reaches(n_, tuning_.four_way_from) ? 4 : 2;
  uint32_t passes = 0;
  for (uint64_t run = first_run; run < n_; run *= args_.ways) ++passes;
  // A tile is read whole before it is written, but an iterator may read from any other tile.
  start_buffers(passes, reads_iterator(spec_) && passes != 0);
  launcher.launch(sort_tiles, ceil_div(n_, first_run), tuning_.threads,
                  {&args_, order, launcher.iterator(kKeysIn), launcher.iterator(kItemsIn)});

  args_.items_per_thread = merge_items;
  const uint64_t merge_tile = cccl_rt::merge_tile(tuning_.threads, merge_items);
  for (args_.run = first_run; args_.run < n_; args_.run *= args_.ways) {
    const uint64_t group = args_.run * args_.ways;
    std::swap(args_.from, args_.to);
    ++args_.pass;
    args_.tiles_per_group = static_cast<uint32_t>(ceil_div(group, merge_tile));
    args_.tiles = static_cast<uint32_t>(n_ / group * args_.tiles_per_group +
                                        ceil_div(n_ % group, merge_tile));
    if (args_.ways == 4) {
      launcher.launch(split, ceil_div(args_.tiles, kSplitThreads), kSplitThreads, {&args_, order});
    }
    launcher.launch(merge, args_.tiles, tuning_.threads, {&args_, order});
  }
}

void SortLaunch::take_radix_storage(Arena& arena) {
  radix_tile_ = tuning_.radix_threads * tuning_.radix_items;
  portion_ = ((uint64_t{1} << cccl_rt::kRadixCountBits) - 1) / radix_tile_ * radix_tile_;
  counting_.tiles = static_cast<uint32_t>(ceil_div(std::min(n_, portion_), radix_tile_));
  counting_.starts = arena.take<u64>(key_size_ * kRadixDigits);
  counting_.finished_blocks = arena.take<uint32_t>(1);
  for (u64*& starts : portion_starts_) starts = arena.take<u64>(kRadixDigits);
  counting_.lookback = arena.take<uint32_t>(uint64_t{counting_.tiles} * kRadixDigits);
}

void SortLaunch::launch_radix(Launcher& launcher, uint64_t mask, uint64_t looping_blocks) {
  const auto& data = launcher.call().iterators;
  // Null items come through their iterator.
  SortBuffer from{data[kKeysIn], spec_.iterators[kItemsIn].custom ? nullptr : data[kItemsIn]};
  launcher.zero(counting_.starts, counting_.finished_blocks + 1);
  if (gathers_) {
    from = spare_;
    launcher.launch(gather, ceil_div(n_, radix_tile_), tuning_.radix_threads,
                    {&from, launcher.iterator(kKeysIn), launcher.iterator(kItemsIn)});
  }
  counting_.keys = from.keys;
  counting_.shift = mask != 0 ? std::countr_zero(mask) : 0;
  counting_.window = mask >> counting_.shift;
  launcher.launch(count_digits, std::min(ceil_div(n_, radix_tile_), looping_blocks),
                  tuning_.radix_threads, {&counting_});

  // With no bits, one pass copies. The first pass cannot write what it reads.
  const uint64_t passes = std::max(ceil_div(std::popcount(mask), 8), 1);
  start_buffers(uses_input_ || gathers_ ? 0 : passes - 1,
                !gathers_ && (reads_iterator(spec_) || from.keys == data[kKeysOut] ||
                              (has_items(spec_) && from.items == data[kItemsOut])));
  uint32_t launches = 0;
  for (uint32_t pass = 0; pass < passes; ++pass) {
    if (pass != 0) {
      std::swap(args_.from, args_.to);
      from = args_.from;
    }
    const u64* starts = counting_.starts + uint64_t{pass} * kRadixDigits;
    for (uint64_t first = 0; first < n_; first += portion_, ++launches) {
      const auto at_first = [&](void* column, uint64_t size) {
        return column != nullptr ? static_cast<char*>(column) + first * size : nullptr;
      };
      const cccl_rt::RadixArgs args{
          .from = {at_first(from.keys, key_size_), at_first(from.items, item_size_)},
          .to = args_.to,
          .starts = starts,
          .next_starts = portion_starts_.at(launches % 2),
          .lookback = counting_.lookback,
          .count = static_cast<uint32_t>(std::min(n_ - first, portion_)),
          .shift = counting_.shift + 8 * pass,
          .tag = cccl_rt::radix_tag(launches),
          .mask = static_cast<uint8_t>(counting_.window >> 8 * pass)};
      launcher.launch(radix_pass, ceil_div<uint64_t>(args.count, radix_tile_),
                      tuning_.radix_threads, {&args, &first, launcher.iterator(kItemsIn)});
      starts = args.next_starts;
    }
  }
}

}  // namespace cccl_c
