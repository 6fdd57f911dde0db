#include "algorithms/binary_search/binary_search.hpp"

#include <algorithm>
#include <bit>

#include "algorithms/binary_search/args.cuh"
#include "launch/wide_map.hpp"
#include "model/arguments.hpp"
#include "model/rules.hpp"

namespace cccl_c::binary_search {
namespace {

using cccl_rt::ceil_div;

constexpr std::array<IteratorParameter, 3> kIterators{{
    {.name = "d_data"},
    {.name = "d_values", .extent = Extent::counted, .works_as = kData, .noun = "element of d_data"},
    {.name = "d_out",
     .access = Access::write,
     .extent = Extent::counted,
     .element = Element::position,
     .in_place_with = kValues},
}};
constexpr std::array<OperatorParameter, 1> kOperators{{{"op", Role::search, kData}}};

void check_build(const Spec& spec, Problems& problems) {
  problems.check([&] {
    check_enum(static_cast<int>(spec.options), CCCL_BINARY_SEARCH_UPPER_BOUND, "mode",
               "cccl_binary_search_mode_t");
  });
}

void check_run(const Spec& spec, const RunArguments& arguments) {
  const Type& type = spec.iterators[kOut].value;
  if (arguments.n <= type.greatest() || type.size == 8) return;
  check_item_count(arguments.n, "num_items", !spec.iterators[kData].custom);
  throw invalid("d_out", "has type {}, which holds at most {}, but a position can be num_items, {}",
                type, type.greatest(), arguments.n)
      .hint("give it a wider type, such as CCCL_INT64");
}

class Gpu {
 public:
  struct Tuning {
    uint64_t threads;
    uint64_t searches;  // for a thread at a time
    uint64_t levels;    // the most in shared memory

    [[nodiscard]] uint64_t most_threads() const { return threads; }
    [[nodiscard]] bool is_valid() const {
      return is_block_size(threads) && within(searches, 64) && within(levels, 16);
    }
  };

  // Measured on an H200.
  static Tuning tune(const Spec& spec) {
    constexpr uint64_t kTreeBytes = 32 << 10;
    const uint64_t size = spec.iterators[kData].value.size;
    return {.threads = size <= 16 ? 1024U : 256U,
            .searches = size <= 8 ? 2U : 1U,
            .levels = std::min<uint64_t>(std::bit_width(kTreeBytes / size) - 1, 13)};
  }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    return kernel_source({{"kThreads", tuning.threads},
                          {"kSearches", tuning.searches},
                          {"kLevels", tuning.levels},
                          {"kUpper", spec.options == CCCL_BINARY_SEARCH_UPPER_BOUND}},
                         {"algorithms/binary_search/kernel.cuh"});
  }

  static KernelNames kernels(const Spec&, const Tuning&) { return {"cccl_rt_search"}; }

  Gpu(const Image& image, const Tuning& tuning, const Call&, Arena&)
      : tuning_(tuning), searches_(image.can_throw() ? 1 : tuning.searches) {}

  void launch(Launcher& launcher) const {
    const uint64_t n = std::max<uint64_t>(launcher.call().n, 1);
    const uint64_t values = launcher.call().shape.count;
    if (values == 0) return;
    // With more searches in flight, a search's last probes no longer find their line in the L1
    // cache.
    const uint64_t resident =
        tuning_.searches / searches_ * 1024 / tuning_.threads * launcher.device().multiprocessors;
    const uint64_t blocks = std::min(ceil_div(values, tuning_.threads * searches_), resident);
    // A level pays if its nodes are fewer than the block's searches.
    const auto levels =
        std::min<uint64_t>({tuning_.levels, static_cast<uint64_t>(std::bit_width(n - 1)),
                            static_cast<uint64_t>(std::bit_width(values / blocks))});
    const cccl_rt::SearchArgs args{values, ceil_div(n, uint64_t{1} << levels),
                                   static_cast<uint32_t>(levels)};
    launcher.launch_with_all(blocks, tuning_.threads, &args);
  }

 private:
  Tuning tuning_;
  uint64_t searches_;  // as the kernel's kSearches
};

struct WideGpu : WideMapLaunch {
  using WideMapLaunch::WideMapLaunch;

  static bool suits(const Spec& spec) { return is_wide(spec.iterators[kData].value); }

  // A lane has one search, and needs shared memory only for what it cannot read in place.
  static Tuning tune(const Spec& spec) {
    const bool copies = has_wide_iterator(spec) || spec.iterators[kValues].value.alignment <
                                                       spec.iterators[kData].value.alignment;
    return {.lanes = copies ? WideMapLaunch::tune(spec).lanes : cccl_rt::kWideThreads, .items = 1};
  }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    std::vector<Constant> constants = tuning.constants();
    constants.push_back({"kUpper", spec.options == CCCL_BINARY_SEARCH_UPPER_BOUND});
    return kernel_source(constants, {"algorithms/binary_search/wide_kernel.cuh"});
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): gpu_backend knows the class
  void launch(Launcher& launcher) const {
    const uint64_t& count = launcher.call().shape.count;
    launch_over(launcher, count, &count);
  }
};

}  // namespace

constinit const Algorithm algorithm{
    .description = {.name = "binary_search",
                    .iterators = kIterators,
                    .operators = kOperators,
                    .takes_storage = false,
                    .links_late = false,
                    .count = "num_values",
                    .after_failure = FailureState::input_overwritten,
                    .check_build = check_build,
                    .check_run = check_run},
    .gpu = gpu_backend<Gpu, WideGpu>(),
    .cpu = {.run = run_on_cpu}};

}  // namespace cccl_c::binary_search
