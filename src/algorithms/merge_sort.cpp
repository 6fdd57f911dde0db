// Launches kernels/merge_sort.cuh, or kernels/radix_sort.cuh where that is faster.
#include <algorithm>
#include <array>
#include <bit>

#include "algorithms/algorithms.hpp"
#include "algorithms/tuning.hpp"
#include "jit/embedded.hpp"
#include "model/rules.hpp"

namespace cccl_c::algorithms {
namespace {

using cccl_rt::ceil_div;
using cccl_rt::kRadixDigits;
using cccl_rt::SortBuffer;
using cccl_rt::u64;

enum Kernel : uint8_t { sort_tiles, split, merge, finish, check_order, count_digits, radix_pass };

constexpr uint32_t kSplitThreads = 32;
constexpr uint64_t kLoopingBlocksPerSm = 4;  // for kernels whose blocks loop over the input

std::string source(const Spec& spec, const Geometry& geometry) {
  std::string text = fmt::format(
      "#define CCCL_RT_TRUSTED {3:d}\n#define CCCL_RT_FOUR_WAY {4:d}\nnamespace cccl_rt {{\n"
      "constexpr u32 kThreads = {0}, kItems = {1}, kResidents = {7};\n"
      "constexpr u32 kRadixThreads = {5}, kRadixItems = {6}, kRadixResidents = {8};\n"
      "constexpr bool kIndirect = {2}, kTrusted = {3}, kFourWay = {4};\n}}\n",
      geometry.threads, geometry.items, geometry.indirect, !spec.op.function,
      geometry.four_way_from != 0, geometry.radix_threads, geometry.radix_items, geometry.residents,
      geometry.radix_residents);
  return text + (geometry.radix_from != 0
                     ? jit::embedded_source({"device/merge_sort.cuh", "device/radix_sort.cuh"})
                     : jit::embedded_source({"device/merge_sort.cuh"}));
}

std::vector<const char*> kernels(const Image& image) {
  const bool has_radix = image.geometry.radix_from != 0;
  return {"cccl_rt_sort_tiles",
          image.geometry.four_way_from != 0 ? "cccl_rt_split" : nullptr,
          "cccl_rt_merge",
          "cccl_rt_finish",
          image.spec().op.function ? "cccl_rt_check_order" : nullptr,
          has_radix ? "cccl_rt_count_digits" : nullptr,
          has_radix ? "cccl_rt_radix_pass" : nullptr};
}

bool reaches(uint64_t n, uint64_t threshold) { return threshold != 0 && n >= threshold; }

// One run of the sort: its storage, then its launches.
class Sort {
 public:
  Sort(const Image& image, uint64_t n, Arena& arena)
      : spec_(image.spec()),
        geometry_(image.geometry),
        n_(n),
        tile_(uint64_t{geometry_.threads} * geometry_.items),
        item_size_(spec_.items ? spec_.items->in.value.size : 0) {
    if (geometry_.indirect && n > UINT32_MAX) {
      throw refusal(CCCL_ERROR_UNSUPPORTED, "num_items",
                    "is {}, but the limit for elements of {} "
                    "bytes is {}",
                    n, spec_.operand.size + item_size_, UINT32_MAX)
          .hint("sort the keys with indices as items");
    }
    const auto take_elements = [&] {
      return SortBuffer{arena.take<char>(n * spec_.operand.size), arena.take<char>(n * item_size_)};
    };
    args_.broken_pass = arena.take<uint32_t>(1);
    // No pass has three times the tiles that n alone would make. Each has four splits.
    const uint64_t tiles =
        std::max(std::min<uint64_t>(ceil_div<uint64_t>(n, geometry_.threads), geometry_.blocks),
                 ceil_div(n, tile_));
    args_.tiles = static_cast<uint32_t>(3 * tiles);
    const bool uses_splits = spec_.op.function || geometry_.four_way_from != 0;
    args_.splits = arena.take<u64>(uses_splits ? tiles * 4 * 3 : 0);
    if (geometry_.indirect) {
      args_.originals = take_elements();
      spare_ = {arena.take<uint32_t>(n)};
      main_ = {arena.take<uint32_t>(n)};
    } else {
      // The output is the main buffer if it can be. A throw must leave it as it was.
      uses_output_ = !image.can_throw() && holds_input_type(spec_.data) &&
                     (!spec_.items || holds_input_type(*spec_.items));
      spare_ = take_elements();
      if (!uses_output_) main_ = take_elements();
    }
    if (reaches(n, geometry_.radix_from)) take_radix_storage(arena);
  }

  void launch(Launcher& launcher) {
    const Call& call = launcher.call();
    if (uses_output_) main_ = {call.out, call.out_items};
    const uint64_t looping_blocks = kLoopingBlocksPerSm * launcher.device().multiprocessors;
    const bool by_radix = reaches(n_, geometry_.radix_from);
    by_radix ? launch_radix(launcher, looping_blocks) : launch_merges(launcher);

    const auto write = [&](cccl_rt::SortOutputs which) {
      launcher.launch(finish, std::min(ceil_div(n_, tile_), 2 * looping_blocks), geometry_.threads,
                      {&args_, &which, launcher.out(), launcher.out_items()});
    };
    const bool keys_by_iterator = spec_.data.out.custom.has_value();
    const bool may_break = spec_.op.function && args_.pass != 0;
    if (spec_.items && spec_.items->out.custom.has_value() != keys_by_iterator) {
      // The iterator may throw, and the pointer may be the input, so the pointer comes last.
      write(keys_by_iterator ? cccl_rt::output_keys : cccl_rt::output_items);
      write(keys_by_iterator ? cccl_rt::output_items : cccl_rt::output_keys);
    } else if (!uses_output_ || args_.to.keys != main_.keys || may_break) {
      write(cccl_rt::output_both);
    }
    if (spec_.op.function && call.mode == CCCL_CHECK_STRICT) {
      launcher.launch(check_order,
                      std::min(ceil_div<uint64_t>(n_, geometry_.threads), looping_blocks),
                      geometry_.threads, {&args_, launcher.op()});
    }
  }

 private:
  static bool holds_input_type(const Flow& flow) {
    return !flow.out.custom && flow.out.value == flow.in.value;
  }

  // Sets the buffer that the first kernel writes, so that `swaps` more end in the main one if
  // possible. If the output may hold the input, the first kernel must not overwrite it.
  void start_buffers(uint64_t swaps, bool must_spare_output) {
    const bool starts_in_main = swaps % 2 == 0 && !must_spare_output;
    args_.to = starts_in_main ? main_ : spare_;
    args_.from = starts_in_main ? spare_ : main_;
  }

  // The fewest elements for a thread that the kernels offer, with which `blocks` blocks take all.
  [[nodiscard]] uint32_t each_for(uint64_t blocks) const {
    const uint64_t needed = ceil_div(n_, blocks * geometry_.threads);
    for (const uint32_t each : {5, 9, 17}) {
      if (needed <= each) return std::min(each, geometry_.items);
    }
    return geometry_.items;
  }

  void launch_merges(Launcher& launcher) {
    // Long first runs save passes. Merging is quickest spread over many blocks.
    const uint32_t merge_each = each_for(geometry_.blocks);
    const uint32_t least_each = std::max(merge_each, geometry_.rows);
    const uint64_t tiles = std::bit_ceil(ceil_div(n_, uint64_t{least_each} * geometry_.threads));
    args_.each = std::max(each_for(tiles), merge_each);
    const uint64_t first_run = uint64_t{args_.each} * geometry_.threads;

    args_.ways = reaches(n_, geometry_.four_way_from) ? 4 : 2;
    uint32_t passes = 0;
    for (uint64_t run = first_run; run < n_; run *= args_.ways) ++passes;
    // A tile is read whole before it is written, but an iterator may read from any other tile.
    const bool reads_anywhere = spec_.data.in.custom || (spec_.items && spec_.items->in.custom);
    start_buffers(passes, reads_anywhere && passes != 0);
    launcher.launch(sort_tiles, ceil_div(n_, first_run), geometry_.threads,
                    {&args_, launcher.op(), launcher.in(), launcher.in_items()});

    args_.each = merge_each;
    const uint64_t merge_tile = uint64_t{merge_each} * geometry_.threads - cccl_rt::kMergeSlack;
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
      launcher.launch(merge, args_.tiles, geometry_.threads, {&args_, launcher.op()});
    }
  }

  void take_radix_storage(Arena& arena) {
    radix_tile_ = uint64_t{geometry_.radix_threads} * geometry_.radix_items;
    portion_ = ((uint64_t{1} << cccl_rt::kRadixCountBits) - 1) / radix_tile_ * radix_tile_;
    counting_.tiles = static_cast<uint32_t>(ceil_div(std::min(n_, portion_), radix_tile_));
    counting_.starts = arena.take<u64>(spec_.operand.size * kRadixDigits);
    counting_.finished_blocks = arena.take<uint32_t>(1);
    for (u64*& starts : portion_starts_) starts = arena.take<u64>(kRadixDigits);
    counting_.lookback = arena.take<uint32_t>(uint64_t{counting_.tiles} * kRadixDigits);
  }

  void launch_radix(Launcher& launcher, uint64_t looping_blocks) {
    const Call& call = launcher.call();
    counting_.keys = call.in;
    launcher.zero(counting_.starts, counting_.finished_blocks + 1);
    launcher.launch(count_digits, std::min(ceil_div(n_, radix_tile_), looping_blocks),
                    geometry_.radix_threads, {&counting_});

    const uint64_t passes = spec_.operand.size;
    start_buffers(passes - 1,
                  call.in == call.out || (spec_.items && call.in_items == call.out_items));
    SortBuffer from{call.in, call.in_items};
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
            .from = {static_cast<char*>(from.keys) + first * spec_.operand.size,
                     static_cast<char*>(from.items) + first * item_size_},
            .to = args_.to,
            .starts = starts,
            .next_starts = portion_starts_.at(launches % 2),
            .lookback = counting_.lookback,
            .count = static_cast<uint32_t>(std::min(n_ - first, portion_)),
            .shift = 8 * pass,
            .tag = 1 + 2 * (launches % 3)};
        launcher.launch(radix_pass, ceil_div<uint64_t>(args.count, radix_tile_),
                        geometry_.radix_threads, {&args});
        starts = args.next_starts;
      }
    }
  }

  const Spec& spec_;
  const Geometry& geometry_;
  uint64_t n_;
  uint64_t tile_;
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

void launch(const Image& image, uint64_t n, Arena& arena, Launcher* launcher) {
  Sort sort(image, n, arena);
  if (launcher != nullptr && n != 0) sort.launch(*launcher);
}

}  // namespace

constinit const GpuAlgorithm merge_sort{Algorithm::merge_sort, tuning::merge_sort, source, kernels,
                                        launch};

}  // namespace cccl_c::algorithms
