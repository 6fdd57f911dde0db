#include "algorithms/for/for.hpp"

#include "launch/map.hpp"
#include "launch/wide_map.hpp"

namespace cccl_c::for_each {
namespace {

constexpr std::array<IteratorParameter, 1> kIterators{
    {{.name = "d_data", .access = Access::update}}};
constexpr std::array<OperatorParameter, 1> kOperators{{{"op", Role::visitor, 0}}};

struct Gpu : MapLaunch {
  using MapLaunch::MapLaunch;

  static Tuning tune(const Spec& spec) { return tune_for(spec, false); }

  static std::string source(const Spec& /*spec*/, const Tuning& tuning) {
    return source_for(tuning, "algorithms/for/kernel.cuh");
  }

  // The kernel goes through an incomplete tile one call after another. One from a stored build may
  // not know of the further blocks, which then find no work.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): gpu_backend knows the class
  void launch(Launcher& launcher) const {
    constexpr uint64_t kMostSingly = 1 << 17;
    const uint64_t n = launcher.call().n;
    if (n == 0 || n > kMostSingly) return MapLaunch::launch(launcher);
    launcher.launch_with_all(cccl_rt::ceil_div(n, tuning_.threads), tuning_.threads);
  }
};

struct WideGpu : WideMapLaunch {
  using WideMapLaunch::WideMapLaunch;

  static bool suits(const Spec& spec) { return has_wide_iterator(spec); }

  static std::string source(const Spec& /*spec*/, const Tuning& tuning) {
    return kernel_source(tuning.constants(), {"algorithms/for/wide_kernel.cuh"});
  }
};

}  // namespace

constinit const Algorithm algorithm{.description = {.name = "for",
                                                    .iterators = kIterators,
                                                    .operators = kOperators,
                                                    .takes_storage = false,
                                                    .after_failure = FailureState::partly_updated},
                                    .gpu = gpu_backend<Gpu, WideGpu>(),
                                    .cpu = {run_on_cpu}};

}  // namespace cccl_c::for_each
