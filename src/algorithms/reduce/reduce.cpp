#include "algorithms/reduce/reduce.hpp"

#include <algorithm>
#include "algorithms/reduce/args.cuh"
#include "launch/wide_chunks.hpp"
#include "model/rules.hpp"

namespace cccl_c::reduce {
namespace {

using cccl_rt::ceil_div;

constexpr auto kIterators = folds::in_and_out(Extent::fixed);

void check_build(const Spec& spec, Problems& problems) {
  if (spec.init_kind != CCCL_FUTURE_VALUE_INIT) return;
  problems.add(refusal(CCCL_ERROR_UNSUPPORTED, "init_kind",
                       "is CCCL_FUTURE_VALUE_INIT, which only a scan takes")
                   .hint("use CCCL_VALUE_INIT or CCCL_NO_INIT"));
}

class Gpu {
 public:
  using Tuning = reduce::Tuning;

  // Measured on an H100.
  static Tuning tune(const Spec& spec) {
    const StepTuning step = StepTuning::of(spec);
    const uint64_t size = spec.iterators[kIn].value.size;
    // Large blocks that end soon keep the GPU's reads close together. Other sizes need the
    // registers, or have too much work for each byte to end so often.
    if (size == 4 || size == 8) return {.threads = 1024, .step = step, .blocks = 256, .steps = 2};
    if (size > 32) return {.threads = 256, .step = step, .blocks = 1024, .steps = 64};
    return {.threads = 512, .step = step, .blocks = 256, .steps = 64};
  }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    return kernel_source({{"kThreads", tuning.threads},
                          {"kItems", tuning.step.items},
                          {"kRows", tuning.step.rows},
                          {"kHasInit", spec.init_kind != CCCL_NO_INIT}},
                         {"algorithms/reduce/kernel.cuh"});
  }

  static KernelNames kernels(const Spec&, const Tuning&) { return {"cccl_rt_reduce"}; }

  Gpu(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : warps_(tuning.threads / 32), step_(tuning.step.step()) {
    const uint64_t rounds = ceil_div(call.n, warps_ * step_);
    most_blocks_ =
        std::max(std::clamp<uint64_t>(rounds, 1, tuning.blocks), ceil_div(rounds, tuning.steps));
    partials_ = arena.take<cccl_rt::Cell>(cells_for(image.spec().init.size, most_blocks_));
    end_ = arena.end();
  }

  void launch(Launcher& launcher) const {
    // Every warp gets the same whole number of steps.
    const uint64_t n = launcher.call().n;
    const uint64_t span = std::max<uint64_t>(ceil_div(n, most_blocks_ * warps_ * step_), 1) * step_;
    const auto blocks = static_cast<uint32_t>(std::max<uint64_t>(ceil_div(n, warps_ * span), 1));
    const cccl_rt::ReduceArgs args{partials_, span, blocks};
    if (blocks > 1) launcher.forget_stamps(partials_, end_);
    const uint64_t busy_warps = std::clamp<uint64_t>(ceil_div(n, span), 1, warps_);
    launcher.launch_with_all(blocks > 1 ? blocks + 1 : 1, 32 * busy_warps, &args);
  }

 private:
  uint64_t warps_;
  uint64_t step_;  // elements that a warp loads at once
  uint64_t most_blocks_;
  cccl_rt::Cell* partials_;
  void* end_;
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
