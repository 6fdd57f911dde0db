#include "algorithms/segmented_scan/segmented_scan.hpp"

#include <algorithm>

#include "algorithms/segmented_scan/args.cuh"
#include "launch/columns.hpp"
#include "launch/fold_tuning.hpp"
#include "launch/segments.hpp"
#include "launch/wide_chunks.hpp"
#include "launch/wide_ragged.hpp"

namespace cccl_c::segmented_scan {
namespace {

using cccl_rt::kBatchThreads;
using cccl_rt::kLongestForWarp;

constexpr auto kEqualIterators = folds::in_and_out(Extent::items);
constexpr auto kIterators = with_offsets(kEqualIterators);

enum Kernel : uint8_t { scan_batches, scan_tiles, fold_columns, scan_columns };

// Measured on an H200.
constexpr uint64_t kShareBytes = 32;
constexpr uint64_t kTilesPerSm = 5;
// So many columns keep memory busy enough to beat reading chunks twice.
constexpr uint64_t kUncutColumns = 32768;

// Twelve gain 2% if elements have 4 bytes, and leave others too few registers.
uint64_t batch_blocks_per_sm(const Spec& spec) {
  if (spec.init.size == 4 && spec.iterators[kIn].value.size == 4) return 12;
  return spec.init.size <= 8 ? 10 : 1;
}

// Less for narrow inputs, so that storage stays under 1% of them however the segments are cut.
uint64_t look_back_room(const Spec& spec) {
  return std::min<uint64_t>(8 * spec.iterators[kIn].value.size, cccl_rt::kLookBackRoom);
}

class Gpu {
 public:
  struct Tuning {
    ShareTuning share;
    TileTuning tile;

    [[nodiscard]] bool is_valid() const { return share.is_valid() && tile.is_valid(); }
  };

  static Tuning tune(const Spec& spec) {
    const uint64_t pack =
        std::min({pack_length(spec.iterators[kIn].value.size), pack_length(spec.init.size),
                  pack_length(spec.iterators[kOut].value.size)});
    return {ShareTuning::of(spec, pack, kShareBytes), TileTuning::of(spec)};
  }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    return segments_preamble(spec) + kernel_source({{"kSharePack", tuning.share.pack},
                                                    {"kSharePacks", tuning.share.packs},
                                                    {"kMinBlocks", batch_blocks_per_sm(spec)},
                                                    {"kThreads", tuning.tile.threads},
                                                    {"kPacks", tuning.tile.packs},
                                                    {"kLookBackRoom", look_back_room(spec)}},
                                                   {"algorithms/segmented_scan/kernel.cuh",
                                                    "algorithms/segmented_scan/column_kernel.cuh"});
  }

  static KernelNames kernels(const Spec& spec, const Tuning& /*tuning*/) {
    KernelNames names{"cccl_rt_scan_batches", "cccl_rt_scan_tiles"};
    if (!has_offsets(spec))
      names.insert(names.end(), {"cccl_rt_fold_columns", "cccl_rt_scan_columns"});
    return names;
  }

  Gpu(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : spec_(image.spec()), tuning_(tuning) {
    if (!has_offsets(spec_)) columns_.emplace(spec_, call, kUncutColumns, arena);
    const uint64_t capacity = longest_segment(spec_, call) > kLongestForWarp ? most_tiles(call) : 0;
    args_.cells = take_look_back(arena, spec_.init.size, capacity, look_back_room(spec_));
    args_.tiles = take_dirty_queue(arena, capacity);
  }

  void launch(Launcher& launcher) {
    const Call& call = launcher.call();
    if (has_offsets(spec_) ? call.shape.count == 0 : call.n == 0) return;
    args_.has_init = call.init != nullptr;
    args_.is_inclusive = call.options == kInclusive;
    if (columns_ && call.shape.inner != 1) return launch_columns(launcher, columns_->all());

    const Batches batches = Batches::of(spec_, call, 32 * tuning_.share.pack * tuning_.share.packs);
    args_.segments = batches.args;
    const uint64_t capacity = args_.tiles.queue.capacity;
    if (capacity != 0) launcher.forget_stamps(args_.cells.tiles, args_.tiles.opened + 1);
    launcher.launch(scan_batches, batches.blocks, kBatchThreads,
                    {&args_, launcher.op(), launcher.iterator(kIn), launcher.iterator(kOut),
                     launcher.init(), launcher.iterator(kStarts), launcher.iterator(kEnds)});
    if (capacity == 0) return;
    launcher.launch(
        scan_tiles, std::min<uint64_t>(capacity, kTilesPerSm * launcher.device().multiprocessors),
        tuning_.tile.threads,
        {&args_, launcher.op(), launcher.iterator(kIn), launcher.iterator(kOut), launcher.init()});
  }

 private:
  // Of long segments that do not overlap.
  [[nodiscard]] uint64_t most_tiles(const Call& call) const {
    using cccl_rt::kTileAlignment;
    const uint64_t tile = tuning_.tile.threads * tuning_.tile.packs * tuning_.tile.pack;
    const uint64_t segments = std::min(call.shape.count, call.n / kLongestForWarp);
    if (segments == 0) return 0;
    const uint64_t tiles = (call.n + kTileAlignment * segments) / tile + segments;
    // With such tiles, no segment has more than one for each kLongestForWarp elements.
    const bool are_long = tile >= 2 * kLongestForWarp + kTileAlignment;
    return are_long ? std::min(tiles, call.n / kLongestForWarp) : tiles;
  }

  // Up the levels for the totals of chunks, and down again to scan from them.
  void launch_columns(Launcher& launcher, std::span<cccl_rt::ColumnArgs> levels) const {
    for (auto& level : levels) {
      level.is_inclusive = 1;
      if (level.chunks > 1) ColumnLevels::launch(launcher, fold_columns, level);
    }
    levels.front().has_init = args_.has_init;
    levels.front().is_inclusive = args_.is_inclusive;
    for (size_t i = levels.size(); i-- != 0;)
      ColumnLevels::launch(launcher, scan_columns, levels[i]);
  }

  const Spec& spec_;
  Tuning tuning_;
  std::optional<ColumnLevels> columns_;
  cccl_rt::SegmentedScanArgs args_{};
};

struct WideEqual : WideScan {
  using WideScan::WideScan;
  void launch(Launcher& launcher) {
    WideScan::launch(launcher, launcher.call().options == kInclusive);
  }
};

class WideOffsets {
 public:
  using Tuning = WideTuning;

  static bool suits(const Spec& spec) { return is_wide(spec.init); }
  static Tuning tune(const Spec& spec) { return WideScan::tune(spec); }
  static std::string source(const Spec& spec, const Tuning& tuning) {
    return segments_preamble(spec) + kernel_source(tuning.constants(spec, spec.init),
                                                   {"algorithms/segmented_scan/wide_kernel.cuh"});
  }
  static KernelNames kernels(const Spec&, const Tuning&) {
    return {"cccl_rt_wide_segments", "cccl_rt_fold_wide_pieces", "cccl_rt_scan_wide_pieces"};
  }

  WideOffsets(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : ragged_(tuning, image.spec().init.size, call, false, arena) {}

  void launch(Launcher& launcher) {
    if (!ragged_.prepare(launcher)) return;
    ragged_.args.is_inclusive = launcher.call().options == kInclusive;
    ragged_.launch(launcher, 0, cccl_rt::Phase::segments);
    ragged_.launch(launcher, 1, cccl_rt::Phase::pieces);
    ragged_.launch(launcher, 2, cccl_rt::Phase::totals);
    ragged_.launch(launcher, 2, cccl_rt::Phase::pieces);
  }

 private:
  WideRagged ragged_;
};

constexpr cpu::Backend kCpu{run_on_cpu};

}  // namespace

constinit const Algorithm by_offsets{
    .description = {.name = "segmented_scan",
                    .runs = "segmented_inclusive_scan",
                    .iterators = kIterators,
                    .operators = folds::kOperators,
                    .takes_init = true,
                    .init_name = "init_type",
                    .count = "num_segments",
                    .has_segments = true,
                    .offsets = kStarts,
                    .after_failure = FailureState::input_overwritten,
                    .compiler_threads = 2},
    .gpu = gpu_backend<Gpu, WideOffsets>(),
    .cpu = kCpu};

constinit const Algorithm equal{.description = {.name = "equal_segmented_scan",
                                                .family = "segmented_scan",
                                                .runs = "equal_segmented_inclusive_scan",
                                                .iterators = kEqualIterators,
                                                .operators = folds::kOperators,
                                                .takes_init = true,
                                                .init_name = "init_type",
                                                .has_segments = true,
                                                .after_failure = FailureState::input_overwritten,
                                                .compiler_threads = 3},
                                .gpu = gpu_backend<Gpu, WideEqual>(),
                                .cpu = kCpu};

}  // namespace cccl_c::segmented_scan
