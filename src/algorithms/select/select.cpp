#include "algorithms/select/select.hpp"

#include "launch/compaction.hpp"

namespace cccl_c::selection {
namespace {

constexpr IteratorParameter kOutput = compacted_output("d_out", 0, "input", 0);
constexpr IteratorParameter kCount = count_output("d_num_selected_out");
constexpr std::array<IteratorParameter, 3> kIterators{{{"d_in"}, kOutput, kCount}};
constexpr std::array<IteratorParameter, 4> kFlaggedIterators{
    {{"d_in"}, {.name = "d_flags", .element = Element::flag}, kOutput, kCount}};
constexpr std::array<OperatorParameter, 1> kOperators{{{"op", Role::predicate, 0}}};

struct Gpu : CompactionLaunch {
  using CompactionLaunch::CompactionLaunch;

  static Tuning tune(const Spec& spec) {
    const uint64_t size = spec.working_type(0).size;
    if (!spec.operators.empty()) return tune_for({{size}}, sizeof(uint64_t));
    return tune_for({{size, false}, {spec.working_type(1).size}}, sizeof(uint64_t));
  }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    return (spec.operators.empty() ? "#define CCCL_RT_FLAGGED\n" : "") +
           source_for(tuning, "algorithms/select/kernel.cuh");
  }
};

constexpr Algorithm variant(const char* name, std::span<const IteratorParameter> iterators,
                            std::span<const OperatorParameter> operators) noexcept {
  return {.description = {.name = name,
                          .family = "select",
                          .iterators = iterators,
                          .operators = operators,
                          .after_failure = FailureState::input_overwritten},
          .gpu = gpu_backend<Gpu>(),
          .cpu = {run_on_cpu}};
}

}  // namespace

constinit const Algorithm by_predicate = variant("select_if", kIterators, kOperators);
constinit const Algorithm by_flags = variant("select_flagged", kFlaggedIterators, {});

}  // namespace cccl_c::selection
