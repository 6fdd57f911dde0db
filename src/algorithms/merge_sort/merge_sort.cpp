// The description, and the launches: of kernel.cuh, or of radix_kernel.cuh where that is faster.
#include "algorithms/merge_sort/merge_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "algorithms/merge_sort/args.cuh"
#include "model/rules.hpp"

namespace cccl_c::merge_sort {
namespace {

using cccl_rt::ceil_div;
using cccl_rt::kRadixDigits;
using cccl_rt::SortBuffer;
using cccl_rt::u64;

constexpr const char* kKeysOnly = "sorts keys only";
constexpr std::array<IteratorParameter, 4> kIterators{{
    {.name = "d_in_keys"},
    {.name = "d_in_items", .noun = "item", .if_absent = kKeysOnly},
    {.name = "d_out_keys",
     .access = Access::write,
     .works_as = kKeysIn,
     .noun = "key",
     .in_place_with = kKeysIn},
    {.name = "d_out_items",
     .access = Access::write,
     .works_as = kItemsIn,
     .noun = "item",
     .in_place_with = kItemsIn,
     .if_absent = kKeysOnly},
}};
constexpr std::array<OperatorParameter, 1> kOperators{{{"op", Role::comparator, kKeysIn}}};

enum Kernel : uint8_t { sort_tiles, split, merge, finish, check_order, count_digits, radix_pass };

constexpr uint32_t kSplitThreads = 32;
constexpr uint64_t kLoopingBlocksPerSm = 4;  // for kernels whose blocks loop over the input

bool reaches(uint64_t n, uint64_t threshold) { return threshold != 0 && n >= threshold; }

class Gpu {
 public:
  using Tuning = merge_sort::Tuning;

  static Tuning tune(const Spec& spec) { return merge_sort::tune(spec); }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    std::string text = fmt::format("#define CCCL_RT_TRUSTED {:d}\n#define CCCL_RT_FOUR_WAY {:d}\n",
                                   !has_comparator(spec), tuning.four_way_from != 0);
    const std::initializer_list<Constant> constants{{"kThreads", tuning.threads},
                                                    {"kItems", tuning.items},
                                                    {"kMinBlocks", tuning.min_blocks},
                                                    {"kIndirect", tuning.is_indirect},
                                                    {"kRadixThreads", tuning.radix_threads},
                                                    {"kRadixItems", tuning.radix_items},
                                                    {"kRadixMinBlocks", tuning.radix_min_blocks}};
    constexpr std::string_view kMerge = "algorithms/merge_sort/kernel.cuh";
    constexpr std::string_view kRadix = "algorithms/merge_sort/radix_kernel.cuh";
    return text + (tuning.radix_from != 0 ? kernel_source(constants, {kMerge, kRadix})
                                          : kernel_source(constants, {kMerge}));
  }

  static KernelNames kernels(const Spec& spec, const Tuning& tuning) {
    const bool has_radix = tuning.radix_from != 0;
    return {"cccl_rt_sort_tiles",
            tuning.four_way_from != 0 ? "cccl_rt_split" : nullptr,
            "cccl_rt_merge",
            "cccl_rt_finish",
            has_comparator(spec) ? "cccl_rt_check_order" : nullptr,
            has_radix ? "cccl_rt_count_digits" : nullptr,
            has_radix ? "cccl_rt_radix_pass" : nullptr};
  }

  Gpu(const Image& image, const Tuning& tuning, uint64_t n, Arena& arena)
      : spec_(image.spec()),
        tuning_(tuning),
        n_(n),
        tile_(tuning.threads * tuning.items),
        key_size_(spec_.iterators[kKeysIn].value.size),
        item_size_(spec_.iterators[kItemsIn].value.size) {
    if (tuning_.is_indirect != 0 && n > UINT32_MAX) {
      throw refusal(CCCL_ERROR_UNSUPPORTED, "num_items",
                    "is {}, but the limit for elements of {} bytes is {}", n,
                    key_size_ + item_size_, UINT32_MAX)
          .hint("sort the keys with indices as items");
    }
    const auto take_elements = [&] {
      return SortBuffer{arena.take<char>(n * key_size_), arena.take<char>(n * item_size_)};
    };
    args_.broken_pass = arena.take<uint32_t>(1);
    // No pass has three times the tiles that n alone would make. Each has four splits.
    const uint64_t tiles = std::max(
        std::min<uint64_t>(ceil_div(n, tuning_.threads), tuning_.blocks), ceil_div(n, tile_));
    args_.tiles = static_cast<uint32_t>(3 * tiles);
    const bool uses_splits = has_comparator(spec_) || tuning_.four_way_from != 0;
    args_.splits = arena.take<u64>(uses_splits ? tiles * 4 * 3 : 0);
    if (tuning_.is_indirect != 0) {
      args_.originals = take_elements();
      spare_ = {arena.take<uint32_t>(n)};
      main_ = {arena.take<uint32_t>(n)};
    } else {
      // The output is the main buffer if it can be. A throw must leave it as it was.
      uses_output_ =
          !image.can_throw() && keeps_type(spec_, kKeysIn) && keeps_type(spec_, kItemsIn);
      spare_ = take_elements();
      if (!uses_output_) main_ = take_elements();
    }
    if (reaches(n, tuning_.radix_from)) take_radix_storage(arena);
  }

  void launch(Launcher& launcher) {
    if (n_ == 0) return;
    const Call& call = launcher.call();
    if (uses_output_) main_ = {call.iterators[kKeysOut], call.iterators[kItemsOut]};
    const uint64_t looping_blocks = kLoopingBlocksPerSm * launcher.device().multiprocessors;
    const bool by_radix = reaches(n_, tuning_.radix_from);
    by_radix ? launch_radix(launcher, looping_blocks) : launch_merges(launcher);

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
    if (has_comparator(spec_) && call.mode == CCCL_CHECK_STRICT) {
      launcher.launch(check_order, std::min(ceil_div(n_, tuning_.threads), looping_blocks),
                      tuning_.threads, {&args_, launcher.op()});
    }
  }

 private:
  // Sets the buffer that the first kernel writes, so that `swaps` more end in the main one if
  // possible. If the output may hold the input, the first kernel must not overwrite it.
  void start_buffers(uint64_t swaps, bool must_spare_output) {
    const bool starts_in_main = swaps % 2 == 0 && !must_spare_output;
    args_.to = starts_in_main ? main_ : spare_;
    args_.from = starts_in_main ? spare_ : main_;
  }

  // The fewest elements for a thread that the kernels offer, with which `blocks` blocks take all.
  [[nodiscard]] uint64_t items_for(uint64_t blocks) const {
    const uint64_t needed = ceil_div(n_, blocks * tuning_.threads);
    for (const uint64_t items : {5, 9, 17}) {
      if (needed <= items) return std::min(items, tuning_.items);
    }
    return tuning_.items;
  }

  void launch_merges(Launcher& launcher) {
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
    const bool reads_anywhere = spec_.iterators[kKeysIn].custom || spec_.iterators[kItemsIn].custom;
    start_buffers(passes, reads_anywhere && passes != 0);
    launcher.launch(
        sort_tiles, ceil_div(n_, first_run), tuning_.threads,
        {&args_, launcher.op(), launcher.iterator(kKeysIn), launcher.iterator(kItemsIn)});

    args_.items_per_thread = merge_items;
    const uint64_t merge_tile = merge_items * tuning_.threads - cccl_rt::kMergeSlack;
    for (args_.run = first_run; args_.run < n_; args_.run *= args_.ways) {
      const uint64_t group = args_.run * args_.ways;
      std::swap(args_.from, args_.to);
      ++args_.pass;
      args_.tiles_per_group = static_cast<uint32_t>(ceil_div(group, merge_tile));
      args_.tiles = static_cast<uint32_t>(n_ / group * args_.tiles_per_group +
                                          ceil_div(n_ % group, merge_tile));
      if (args_.ways == 4) {
        launcher.launch(split, ceil_div(args_.tiles, kSplitThreads), kSplitThreads,
                        {&args_, launcher.op()});
      }
      launcher.launch(merge, args_.tiles, tuning_.threads, {&args_, launcher.op()});
    }
  }

  void take_radix_storage(Arena& arena) {
    radix_tile_ = tuning_.radix_threads * tuning_.radix_items;
    portion_ = ((uint64_t{1} << cccl_rt::kRadixCountBits) - 1) / radix_tile_ * radix_tile_;
    counting_.tiles = static_cast<uint32_t>(ceil_div(std::min(n_, portion_), radix_tile_));
    counting_.starts = arena.take<u64>(key_size_ * kRadixDigits);
    counting_.finished_blocks = arena.take<uint32_t>(1);
    for (u64*& starts : portion_starts_) starts = arena.take<u64>(kRadixDigits);
    counting_.lookback = arena.take<uint32_t>(uint64_t{counting_.tiles} * kRadixDigits);
  }

  void launch_radix(Launcher& launcher, uint64_t looping_blocks) {
    const auto& data = launcher.call().iterators;
    counting_.keys = data[kKeysIn];
    launcher.zero(counting_.starts, counting_.finished_blocks + 1);
    launcher.launch(count_digits, std::min(ceil_div(n_, radix_tile_), looping_blocks),
                    tuning_.radix_threads, {&counting_});

    const uint64_t passes = key_size_;
    start_buffers(passes - 1, data[kKeysIn] == data[kKeysOut] ||
                                  (has_items(spec_) && data[kItemsIn] == data[kItemsOut]));
    SortBuffer from{data[kKeysIn], data[kItemsIn]};
    uint32_t launches = 0;
    for (uint32_t pass = 0; pass < passes; ++pass) {
      if (pass != 0) {
        std::swap(args_.from, args_.to);
        from = args_.from;
      }
      const u64* starts = counting_.starts + uint64_t{pass} * kRadixDigits;
      for (uint64_t first = 0; first < n_; first += portion_, ++launches) {
        // A look-back word is at most two launches old, so three tags in turn need no clearing.
        const cccl_rt::RadixArgs args{
            .from = {static_cast<char*>(from.keys) + first * key_size_,
                     static_cast<char*>(from.items) + first * item_size_},
            .to = args_.to,
            .starts = starts,
            .next_starts = portion_starts_.at(launches % 2),
            .lookback = counting_.lookback,
            .count = static_cast<uint32_t>(std::min(n_ - first, portion_)),
            .shift = 8 * pass,
            .tag = 1 + 2 * (launches % 3)};
        launcher.launch(radix_pass, ceil_div<uint64_t>(args.count, radix_tile_),
                        tuning_.radix_threads, {&args});
        starts = args.next_starts;
      }
    }
  }

  const Spec& spec_;
  Tuning tuning_;
  uint64_t n_;
  uint64_t tile_;
  uint64_t key_size_;
  uint64_t item_size_;
  bool uses_output_ = false;
  SortBuffer main_{};
  SortBuffer spare_{};
  cccl_rt::MergeArgs args_{};

  uint64_t radix_tile_ = 0;
  uint64_t portion_ = 0;
  cccl_rt::RadixCountArgs counting_{};
  std::array<u64*, 2> portion_starts_{};
};

}  // namespace

constinit const Algorithm algorithm{
    .description = {.name = "merge_sort",
                    .iterators = kIterators,
                    .operators = kOperators,
                    .items = "keys",
                    .after_failure = FailureState::elements_kept,
                    .compiler_threads = 5},
    .gpu = gpu_backend<Gpu>(),
    .cpu = {.run = run_on_cpu, .storage_bytes = cpu_storage, .stack_bytes = 128 << 10}};

}  // namespace cccl_c::merge_sort
