#include "algorithms/scan/scan.hpp"

#include <algorithm>
#include "algorithms/scan/args.cuh"
#include "launch/wide_chunks.hpp"
#include "model/arguments.hpp"
#include "model/rules.hpp"

namespace cccl_c::scan {
namespace {

using cccl_rt::ceil_div;

constexpr auto kIterators = folds::in_and_out(Extent::items);

void check_build(const Spec& spec, Problems& problems) {
  if (spec.options == kInclusive || spec.init_kind != CCCL_NO_INIT) return;
  problems.add(invalid("init_kind", "is CCCL_NO_INIT, but an exclusive scan starts with init")
                   .hint("set force_inclusive, or use CCCL_VALUE_INIT"));
}

// Five functions run a scan, and each build suits one.
void check_run(const Spec& spec, const RunArguments& arguments) {
  if (arguments.options == spec.options && arguments.init_kind() == spec.init_kind) return;
  const char* kind = spec.options == kInclusive ? "inclusive" : "exclusive";
  const std::string right =
      fmt::format("cccl_device_{}_scan{}", kind,
                  std::array{"", "_future_value", "_no_init"}.at(spec.init_kind));
  throw invalid("build", "is an {} scan with {}, which only {} runs", kind, name_of(spec.init_kind),
                right)
      .hint("call {}, or build with force_inclusive = {} and {}", right,
            arguments.options == kInclusive, name_of(arguments.init_kind()));
}

class Gpu {
 public:
  using Tuning = scan::Tuning;

  static Tuning tune(const Spec& spec) { return {.tile = TileTuning::of(spec), .blocks = 256}; }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    return kernel_source({{"kThreads", tuning.tile.threads},
                          {"kPacks", tuning.tile.packs},
                          {"kLookBackRoom", cccl_rt::kLookBackRoom},
                          {"kInclusive", spec.options == kInclusive},
                          {"kHasInit", spec.init_kind != CCCL_NO_INIT},
                          {"kFutureInit", spec.init_kind == CCCL_FUTURE_VALUE_INIT}},
                         {"algorithms/scan/kernel.cuh"});
  }

  static KernelNames kernels(const Spec&, const Tuning&) { return {"cccl_rt_scan"}; }

  Gpu(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : tuning_(tuning),
        rows_(ceil_div(call.n, tuning.tile.threads * tuning.tile.pack)),
        cells_(take_look_back(
            arena, image.spec().init.size,
            std::max(std::min(rows_, tuning.blocks), ceil_div(rows_, tuning.tile.packs)))),
        end_(arena.end()) {}

  void launch(Launcher& launcher) const {
    if (rows_ == 0) return;
    // A short input gets short tiles, to spread it over the GPU. The count of packs stays odd.
    const uint64_t packs = std::min(ceil_div(rows_, tuning_.blocks) | 1, tuning_.tile.packs);
    const uint64_t blocks = ceil_div(rows_, packs);
    const cccl_rt::ScanArgs args{cells_, launcher.call().init, static_cast<uint32_t>(packs)};
    if (blocks > 1) launcher.forget_stamps(cells_.tiles, end_);
    launcher.launch_with_all(blocks, tuning_.tile.threads, &args);
  }

 private:
  Tuning tuning_;
  uint64_t rows_;  // of one pack for each thread
  cccl_rt::LookBackCells cells_;
  void* end_;
};

struct WideGpu : WideScan {
  using WideScan::WideScan;

  // Up to 56 bytes a tile has three elements for each thread, and one pass beats two.
  static bool suits(const Spec& spec) { return is_wide(spec.init, 56); }
  void launch(Launcher& launcher) { WideScan::launch(launcher, spec().options == kInclusive); }
};

}  // namespace

constinit const Algorithm algorithm{
    .description = {.name = "scan",
                    .iterators = kIterators,
                    .operators = folds::kOperators,
                    .takes_init = true,
                    .after_failure = FailureState::input_overwritten,
                    .check_build = check_build,
                    .check_run = check_run},
    .gpu = gpu_backend<Gpu, WideGpu>(),
    .cpu = {.run = run_on_cpu}};

}  // namespace cccl_c::scan
