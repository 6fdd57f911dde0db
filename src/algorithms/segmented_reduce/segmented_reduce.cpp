#include "algorithms/segmented_reduce/segmented_reduce.hpp"

#include <algorithm>

#include "algorithms/segmented_reduce/args.cuh"
#include "launch/columns.hpp"
#include "launch/fold_tuning.hpp"
#include "launch/segments.hpp"
#include "model/arguments.hpp"
#include "model/rules.hpp"

namespace cccl_c::segmented_reduce {
namespace {

using cccl_rt::ceil_div;
using cccl_rt::kBatchThreads;

constexpr auto kEqualIterators = folds::in_and_out(Extent::counted);
constexpr auto kIterators = with_offsets(kEqualIterators);

void check_equal_run(const Spec& /*spec*/, const RunArguments& arguments) {
  if (arguments.init != nullptr || arguments.shape.length != 0 || arguments.shape.count == 0)
    return;
  throw invalid("length", "is 0, and there is no initial value")
      .hint("pass an initial value, which is then the result of an empty segment");
}

enum Kernel : uint8_t { fold_batches, fold_pieces, fold_columns };

class Gpu {
 public:
  struct Tuning {
    ShareTuning share;
    StepTuning step;

    [[nodiscard]] bool is_valid() const { return share.is_valid() && step.is_valid(); }
  };

  static Tuning tune(const Spec& spec) {
    return {ShareTuning::of(spec, pack_length(spec.iterators[kIn].value.size)),
            StepTuning::of(spec)};
  }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    const bool is_narrow = spec.init.size <= 8 && spec.iterators[kIn].value.size <= 8;
    return segments_preamble(spec) +
           kernel_source({{"kPack", tuning.share.pack},
                          {"kPacks", tuning.share.packs},
                          {"kItems", tuning.step.items},
                          {"kRows", tuning.step.rows},
                          {"kMinBlocks", is_narrow ? knob("K_BLOCKS", 8) : 1}},
                         {"algorithms/segmented_reduce/kernel.cuh", "device/columns.cuh"});
  }

  static KernelNames kernels(const Spec& spec, const Tuning& /*tuning*/) {
    return {"cccl_rt_fold_batches", "cccl_rt_fold_pieces",
            has_offsets(spec) ? nullptr : "cccl_rt_fold_columns"};
  }

  Gpu(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : spec_(image.spec()), tuning_(tuning) {
    if (!has_offsets(spec_)) columns_.emplace(spec_, call, UINT64_MAX, arena);
    // Segments may overlap, so n does not bound their pieces. Once the queue is full, there are
    // enough segments for each warp to fold its own.
    const uint64_t size = spec_.init.size;
    const uint64_t capacity =
        std::min({call.shape.count * most_pieces(longest_segment(spec_, call)), uint64_t{1} << 19,
                  (32 << 20) / size});
    args_.pieces = take_dirty_queue(arena, capacity);
    args_.totals = arena.take<char>(capacity * size);
    args_.arrivals = arena.take<cccl_rt::u64>(capacity);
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
    const Batches batches = Batches::of(spec_, call, tuning_.step.step());
    args_.segments = batches.args;
    const bool has_pieces =
        most_pieces(std::min(longest_segment(spec_, call), call.limits[kIn])) != 0;
    if (has_pieces) launcher.forget_stamps(args_.pieces.opened, args_.pieces.opened + 1);
    launcher.launch(fold_batches, batches.blocks, kBatchThreads,
                    {&args_, launcher.op(), launcher.iterator(kIn), launcher.iterator(kOut),
                     launcher.init(), launcher.iterator(kStarts), launcher.iterator(kEnds)});
    if (!has_pieces) return;
    const uint64_t blocks =
        std::min<uint64_t>(ceil_div<uint64_t>(args_.pieces.queue.capacity, kBatchThreads / 32),
                           knob("K_GRID", 8) * launcher.device().multiprocessors);
    launcher.launch(
        fold_pieces, blocks, kBatchThreads,
        {&args_, launcher.op(), launcher.iterator(kIn), launcher.iterator(kOut), launcher.init()});
  }

 private:
  // That a segment of at most `length` elements puts in the queue.
  [[nodiscard]] uint64_t most_pieces(uint64_t length) const {
    const uint64_t step = tuning_.step.step();
    if (length <= cccl_rt::kWholeSteps * step) return 0;
    return std::min<uint64_t>(length / (2 * step) + 2, cccl_rt::kMostPieces);
  }

  const Spec& spec_;
  Tuning tuning_;
  std::optional<ColumnLevels> columns_;
  cccl_rt::SegmentedReduceArgs args_{};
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
                                                     .compiler_threads = 2},
                                     .gpu = gpu_backend<Gpu>(),
                                     .cpu = kCpu};

constinit const Algorithm equal{.description = {.name = "equal_segmented_reduce",
                                                .family = "segmented_reduce",
                                                .iterators = kEqualIterators,
                                                .operators = folds::kOperators,
                                                .takes_init = true,
                                                .init_name = "init_type",
                                                .has_segments = true,
                                                .compiler_threads = 2,
                                                .check_run = check_equal_run},
                                .gpu = gpu_backend<Gpu>(),
                                .cpu = kCpu};

}  // namespace cccl_c::segmented_reduce
