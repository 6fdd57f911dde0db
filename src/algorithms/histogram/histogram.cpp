#include "algorithms/histogram/histogram.hpp"

#include <algorithm>

#include "jit/glue.hpp"
#include "model/rules.hpp"

namespace cccl_c::histogram {
namespace {

using cccl_rt::ceil_div;

constexpr std::array<IteratorParameter, 2> kIterators{{
    {.name = "d_samples", .works_as = kCommonType},
    {.name = "d_output_histograms",
     .access = Access::write,
     .extent = Extent::counted,
     .element = Element::counter},
}};

void check_build(const Spec& spec, Problems& problems) {
  if (const Type& sample = spec.iterators[kSamples].value; sample.is_struct()) {
    problems.add(refusal(CCCL_ERROR_TYPE_MISMATCH, "d_samples",
                         "has type {}, but a sample is a number", sample)
                     .hint("pass an iterator that reads one field of the struct"));
  }
  if (spec.init.is_struct()) {
    problems.add(
        refusal(CCCL_ERROR_TYPE_MISMATCH, "level_type", "is {}, but a level is a number", spec.init)
            .hint("pass a primitive type that holds both bounds"));
  }
}

enum Kernel : uint8_t { clear_bins, count_bins };

class Gpu {
 public:
  struct Tuning {
    uint64_t threads;
    uint64_t blocks;  // for an SM

    [[nodiscard]] uint64_t most_threads() const { return threads; }
    [[nodiscard]] bool is_valid() const { return is_block_size(threads) && within(blocks, 32); }
  };

  // Measured on an H200.
  static Tuning tune(const Spec& /*spec*/) { return {.threads = 512, .blocks = 2}; }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    return fmt::format("namespace cccl_rt {{ using Common = {}; }}\n",
                       jit::spell(spec.working_type(kSamples))) +
           kernel_source({{"kThreads", tuning.threads},
                          {"kMinBlocks", tuning.blocks},
                          {"kLoads", spec.iterators[kSamples].value.size >= 4 ? 4U : 2U}},
                         {"algorithms/histogram/kernel.cuh"});
  }

  static KernelNames kernels(const Spec&, const Tuning&) {
    return {"cccl_rt_clear_bins", "cccl_rt_count_bins"};
  }

  Gpu(const Image&, const Tuning& tuning, const Call&, Arena&) : tuning_(tuning) {}

  void launch(Launcher& launcher) const {
    constexpr uint64_t kLeastForBlock = 8192;
    constexpr uint64_t kMostForBlock = 1U << 31;  // since it counts in 32 bits
    const auto& args = *static_cast<const cccl_rt::HistogramArgs*>(launcher.call().parameters);
    launcher.launch(clear_bins, ceil_div<uint64_t>(args.levels.bins, tuning_.threads),
                    tuning_.threads, {&args, launcher.iterator(kCounters)});
    const uint64_t samples = args.rows * args.row_length;
    if (samples == 0) return;
    const uint64_t even_share =
        ceil_div<uint64_t>(samples, tuning_.blocks * launcher.device().multiprocessors);
    const uint64_t per_block =
        std::clamp(ceil_div<uint64_t>(even_share, 512) * 512, kLeastForBlock, kMostForBlock);
    launcher.launch(count_bins, ceil_div(samples, per_block), tuning_.threads,
                    {&args, launcher.iterator(kCounters), launcher.iterator(kSamples), &per_block});
  }

 private:
  Tuning tuning_;
};

}  // namespace

constinit const Algorithm algorithm{.description = {.name = "histogram",
                                                    .runs = "histogram_even",
                                                    .iterators = kIterators,
                                                    .takes_init = true,
                                                    .init_name = "level_type",
                                                    .items = "samples",
                                                    .check_build = check_build},
                                    .gpu = gpu_backend<Gpu>(),
                                    .cpu = {.run = run_on_cpu, .storage_bytes = cpu_storage}};

}  // namespace cccl_c::histogram
