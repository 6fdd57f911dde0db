#include "algorithms/segmented_reduce/segmented_reduce.hpp"

#include <algorithm>

#include "algorithms/segmented_reduce/args.cuh"
#include "launch/columns.hpp"
#include "launch/grid_fold.hpp"
#include "launch/segments.hpp"
#include "launch/wide_chunks.hpp"
#include "launch/wide_ragged.hpp"
#include "model/arguments.hpp"
#include "model/rules.hpp"

namespace cccl_c::segmented_reduce {
namespace {

using cccl_rt::ceil_div;
using cccl_rt::kBatchThreads;
using cccl_rt::kFewPieces;

constexpr auto kEqualIterators = folds::in_and_out(Extent::counted);
constexpr auto kIterators = with_offsets(kEqualIterators);

void check_equal_run(const Spec& /*spec*/, const RunArguments& arguments) {
  if (arguments.init != nullptr || arguments.shape.length != 0 || arguments.shape.count == 0)
    return;
  throw invalid("length", "is 0, and there is no initial value")
      .hint(
          "use the form that takes an initial value, which is then the result of an empty segment");
}

enum Kernel : uint8_t { fold_batches, fold_singly, fold_pieces, fold_columns, fold_long_rows };

// Measured on an H200. So few segments can have a block each even if all are short, and so very
// few need blocks of twice the size to keep memory busy.
constexpr uint64_t kMostSingly = 32768;
constexpr uint64_t kMostWide = 1024;
constexpr uint64_t kFewestBlockSteps = 16;  // a block folds any segment of up to this many alone
constexpr uint64_t kUncutColumns = 3 << 15;
constexpr uint64_t kBlocksPerSm = 8;

class Gpu {
 public:
  struct Tuning {
    ShareTuning share;
    StepTuning step;
    GridFoldTuning long_rows;  // zeros with offsets, and in older stored builds

    [[nodiscard]] bool has_long_rows() const { return long_rows.threads != 0; }
    [[nodiscard]] uint64_t most_threads() const {
      return std::max(long_rows.threads, uint64_t{2} * kBatchThreads);
    }
    [[nodiscard]] bool is_valid() const {
      return share.is_valid() && step.is_valid() && (!has_long_rows() || long_rows.is_valid());
    }
  };

  static Tuning tune(const Spec& spec) {
    // An iterator's accesses spread over more cache lines, the longer a share is.
    const Iterator& in = spec.iterators[kIn];
    return {ShareTuning::of(spec, pack_length(in.value.size), in.custom ? 32 : 64),
            StepTuning::of(spec), has_offsets(spec) ? GridFoldTuning{} : GridFoldTuning::of(spec)};
  }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    const bool is_narrow = spec.init.size <= 8 && spec.iterators[kIn].value.size <= 8;
    return segments_preamble(spec) +
           kernel_source({{"kPack", tuning.share.pack},
                          {"kPacks", tuning.share.packs},
                          {"kItems", tuning.step.items},
                          {"kRows", tuning.step.rows},
                          {"kRowThreads", tuning.long_rows.threads},
                          {"kRowItems", tuning.long_rows.step.items},
                          {"kRowRows", tuning.long_rows.step.rows},
                          {"kMinBlocks", is_narrow ? kBlocksPerSm : 1}},
                         {"algorithms/segmented_reduce/kernel.cuh", "device/columns.cuh"});
  }

  static KernelNames kernels(const Spec& spec, const Tuning& tuning) {
    return {"cccl_rt_fold_batches", "cccl_rt_fold_singly", "cccl_rt_fold_pieces",
            has_offsets(spec) ? nullptr : "cccl_rt_fold_columns",
            tuning.has_long_rows() ? "cccl_rt_fold_long_rows" : nullptr};
  }

  Gpu(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : spec_(image.spec()), tuning_(tuning) {
    if (!has_offsets(spec_)) columns_.emplace(spec_, call, kUncutColumns, arena);
    if (tuning.has_long_rows()) {
      const uint64_t most_rows = call.n / (kFewestBlockSteps * tuning.step.step()) + 1;
      long_rows_.emplace(tuning.long_rows, spec_.init.size, call.n,
                         std::min(most_rows, kMostSingly), arena);
    }
    // Segments may overlap, so n does not bound their pieces. Once a queue is full, there are
    // enough such segments for each warp to fold its own.
    const uint64_t size = spec_.init.size;
    const bool queues = !long_rows_ || call.shape.count > kMostSingly;
    const uint64_t pieces = queues ? most_pieces(longest_segment(spec_, call)) : 0;
    const auto room_for = [&](uint64_t each) {
      return std::min({call.shape.count * each, uint64_t{1} << 18, (16 << 20) / size});
    };
    const uint64_t many = pieces > kFewPieces ? room_for(pieces) : 0;
    const uint64_t few = room_for(std::min<uint64_t>(pieces, kFewPieces));
    args_.many = take_dirty_queue(arena, many + few);
    args_.totals = arena.take<char>((many + few) * size);
    if (call.storage == nullptr) return;
    args_.many.queue.capacity = many;
    args_.few = {args_.many.queue.jobs + many, args_.many.queue.size + 1, few,
                 args_.many.queue.owners + many};
  }

  void launch(Launcher& launcher) {
    const Call& call = launcher.call();
    if (call.shape.count == 0) return;
    args_.has_init = call.init != nullptr;
    if (columns_ && call.shape.inner != 1) {
      columns_->all().back().has_init = args_.has_init;
      for (const auto& level : columns_->all()) ColumnLevels::launch(launcher, fold_columns, level);
      return;
    }
    const uint64_t count = call.shape.count;
    const Batches batches = Batches::of(spec_, call, tuning_.step.step());
    args_.segments = batches.args;
    const bool singly =
        count <= kMostSingly && (call.shape.is_open || call.n / count >= 2 * tuning_.step.step());
    // The more blocks there are, the longer one may take.
    args_.longest_for_block =
        std::clamp<uint64_t>(count / 2, kFewestBlockSteps, 256) * tuning_.step.step();
    const uint64_t longest = std::min(longest_segment(spec_, call), call.limits[kIn]);
    const bool has_pieces = singly ? longest > args_.longest_for_block : most_pieces(longest) != 0;
    if (singly && has_pieces && long_rows_) return launch_long_rows(launcher);
    if (has_pieces) launcher.forget_stamps(args_.many.opened, args_.many.opened + 1);
    launcher.launch(singly ? fold_singly : fold_batches, singly ? count : batches.blocks,
                    singly && count <= kMostWide ? 2 * kBatchThreads : kBatchThreads,
                    {&args_, launcher.op(), launcher.iterator(kIn), launcher.iterator(kOut),
                     launcher.init(), launcher.iterator(kStarts), launcher.iterator(kEnds)});
    if (!has_pieces) return;
    const uint64_t jobs = args_.many.queue.capacity + args_.few.capacity;
    const uint64_t blocks = std::min<uint64_t>(ceil_div<uint64_t>(jobs, kBatchThreads / 32),
                                               kBlocksPerSm * launcher.device().multiprocessors);
    launcher.launch(
        fold_pieces, blocks, kBatchThreads,
        {&args_, launcher.op(), launcher.iterator(kIn), launcher.iterator(kOut), launcher.init()});
  }

 private:
  void launch_long_rows(Launcher& launcher) const {
    const Shape& shape = launcher.call().shape;
    const auto grid = long_rows_->prepare(launcher, shape.count, shape.length);
    const cccl_rt::LongRowArgs args{
        grid.args, shape.length, static_cast<uint32_t>(grid.blocks / shape.count), args_.has_init};
    launcher.launch_with_all(grid.blocks, grid.threads, &args, fold_long_rows);
  }

  // That a segment of at most `length` elements puts in the queue.
  [[nodiscard]] uint64_t most_pieces(uint64_t length) const {
    const uint64_t step = tuning_.step.step();
    if (length <= cccl_rt::kWholeSteps * step) return 0;
    return std::min<uint64_t>(length / (cccl_rt::kWholeSteps * step) + 2, cccl_rt::kMostPieces);
  }

  const Spec& spec_;
  Tuning tuning_;
  std::optional<ColumnLevels> columns_;
  std::optional<GridFoldLaunch> long_rows_;
  cccl_rt::SegmentedReduceArgs args_{};
};

class WideOffsets {
 public:
  using Tuning = WideTuning;

  static bool suits(const Spec& spec) { return is_wide(spec.init); }
  static Tuning tune(const Spec& spec) { return WideFold::tune(spec); }
  static std::string source(const Spec& spec, const Tuning& tuning) {
    return segments_preamble(spec) + kernel_source(tuning.constants(spec, spec.init),
                                                   {"algorithms/segmented_reduce/wide_kernel.cuh"});
  }
  static KernelNames kernels(const Spec&, const Tuning&) {
    return {"cccl_rt_wide_segments", "cccl_rt_fold_wide_pieces"};
  }

  WideOffsets(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : ragged_(tuning, image.spec().init.size, call, true, arena) {}

  void launch(Launcher& launcher) {
    if (!ragged_.prepare(launcher)) return;
    ragged_.fold(launcher, 0);
    ragged_.launch(launcher, 0, cccl_rt::Phase::overflow);
  }

 private:
  WideRagged ragged_;
};

constexpr cpu::Backend kCpu{.run = run_on_cpu, .storage_bytes = cpu_storage};

}  // namespace

constinit const Algorithm by_offsets{.description = {.name = "segmented_reduce",
                                                     .iterators = kIterators,
                                                     .operators = folds::kOperators,
                                                     .takes_init = true,
                                                     .count = "num_segments",
                                                     .has_segments = true,
                                                     .offsets = kStarts,
                                                     .compiler_threads = 3},
                                     .gpu = gpu_backend<Gpu, WideOffsets>(),
                                     .cpu = kCpu};

constinit const Algorithm equal{.description = {.name = "equal_segmented_reduce",
                                                .family = "segmented_reduce",
                                                .iterators = kEqualIterators,
                                                .operators = folds::kOperators,
                                                .takes_init = true,
                                                .init_name = "init_type",
                                                .has_segments = true,
                                                .compiler_threads = 3,
                                                .check_run = check_equal_run},
                                .gpu = gpu_backend<Gpu, WideFold>(),
                                .cpu = kCpu};

}  // namespace cccl_c::segmented_reduce
