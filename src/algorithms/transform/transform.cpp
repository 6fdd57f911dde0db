#include "algorithms/transform/transform.hpp"

#include "launch/map.hpp"
#include "launch/wide_map.hpp"

namespace cccl_c::transform {
namespace {

constexpr IteratorParameter kOutput{
    .name = "d_out", .access = Access::write, .in_place_with = kAnyInput};
constexpr std::array<IteratorParameter, 2> kUnaryIterators{{{"d_in"}, kOutput}};
constexpr std::array<IteratorParameter, 3> kBinaryIterators{{{"d_in1"}, {"d_in2"}, kOutput}};
constexpr std::array<OperatorParameter, 1> kUnaryOperators{
    {{.name = "op", .role = Role::unary, .operand = 0, .result = 1}}};
constexpr std::array<OperatorParameter, 1> kBinaryOperators{
    {{.name = "op", .role = Role::binary, .operand = 0, .second = 1, .result = 2}}};

std::string preamble(const Spec& spec) {
  return spec.description == &binary.description ? "#define CCCL_RT_BINARY\n" : "";
}

struct Gpu : MapLaunch {
  using MapLaunch::MapLaunch;

  static Tuning tune(const Spec& spec) { return tune_for(spec, true); }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    return preamble(spec) + source_for(tuning, "algorithms/transform/kernel.cuh");
  }
};

struct WideGpu : WideMapLaunch {
  using WideMapLaunch::WideMapLaunch;

  static bool suits(const Spec& spec) {
    return is_wide(spec.iterators.back().value, 24) || has_wide_iterator(spec);
  }

  static std::string source(const Spec& spec, const Tuning& tuning) {
    return preamble(spec) +
           kernel_source(tuning.constants(), {"algorithms/transform/wide_kernel.cuh"});
  }
};

constexpr Algorithm variant(const char* name, std::span<const IteratorParameter> iterators,
                            std::span<const OperatorParameter> operators) noexcept {
  return {.description = {.name = name,
                          .family = "transform",
                          .iterators = iterators,
                          .operators = operators,
                          .takes_storage = false,
                          .after_failure = FailureState::input_overwritten},
          .gpu = gpu_backend<Gpu, WideGpu>(),
          .cpu = {run_on_cpu}};
}

}  // namespace

constinit const Algorithm unary = variant("unary_transform", kUnaryIterators, kUnaryOperators);
constinit const Algorithm binary = variant("binary_transform", kBinaryIterators, kBinaryOperators);

}  // namespace cccl_c::transform
