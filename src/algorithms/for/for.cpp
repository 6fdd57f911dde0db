#include "algorithms/for/for.hpp"

#include "launch/map.hpp"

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
};

}  // namespace

constinit const Algorithm algorithm{.description = {.name = "for",
                                                    .iterators = kIterators,
                                                    .operators = kOperators,
                                                    .takes_storage = false,
                                                    .after_failure = FailureState::partly_updated},
                                    .gpu = gpu_backend<Gpu>(),
                                    .cpu = {run_on_cpu}};

}  // namespace cccl_c::for_each
