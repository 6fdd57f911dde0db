#include "algorithms/reduce/reduce.hpp"

#include "launch/grid_fold.hpp"
#include "launch/wide_chunks.hpp"
#include "model/rules.hpp"

namespace cccl_c::reduce {
namespace {

constexpr auto kIterators = folds::in_and_out(Extent::fixed);

void check_build(const Spec& spec, Problems& problems) {
  if (spec.init_kind != CCCL_FUTURE_VALUE_INIT) return;
  problems.add(refusal(CCCL_ERROR_UNSUPPORTED, "init_kind",
                       "is CCCL_FUTURE_VALUE_INIT, which only a scan takes")
                   .hint("use CCCL_VALUE_INIT or CCCL_NO_INIT"));
}

class Gpu {
 public:
  using Tuning = GridFoldTuning;

  static Tuning tune(const Spec& spec) { return Tuning::of(spec); }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    return kernel_source({{"kThreads", tuning.threads},
                          {"kItems", tuning.step.items},
                          {"kRows", tuning.step.rows},
                          {"kHasInit", spec.init_kind != CCCL_NO_INIT}},
                         {"algorithms/reduce/kernel.cuh"});
  }

  static KernelNames kernels(const Spec&, const Tuning&) { return {"cccl_rt_reduce"}; }

  Gpu(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : fold_(tuning, image.spec().init.size, call.n, 1, arena) {}

  void launch(Launcher& launcher) const {
    const auto grid = fold_.prepare(launcher, 1, launcher.call().n);
    launcher.launch_with_all(grid.blocks, grid.threads, &grid.args);
  }

 private:
  GridFoldLaunch fold_;
};

struct WideGpu : WideFold {
  using WideFold::WideFold;

  // Up to 64 bytes, an iterator's loads gain more from adjacent lanes than the shuffles cost.
  static bool suits(const Spec& spec) {
    return spec.iterators[kIn].custom ? is_wide(spec.init, 64) : is_wide(spec.init);
  }
};

}  // namespace

constinit const Algorithm algorithm{.description = {.name = "reduce",
                                                    .iterators = kIterators,
                                                    .operators = folds::kOperators,
                                                    .takes_init = true,
                                                    .check_build = check_build},
                                    .gpu = gpu_backend<Gpu, WideGpu>(),
                                    .cpu = {.run = run_on_cpu, .storage_bytes = cpu_storage}};

}  // namespace cccl_c::reduce
