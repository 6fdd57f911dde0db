#include "algorithms/reduce_by_key/reduce_by_key.hpp"

#include <algorithm>
#include "launch/compaction.hpp"
#include "launch/segments.hpp"
#include "launch/wide_ragged.hpp"

namespace cccl_c::reduce_by_key {
namespace {

constexpr std::array<IteratorParameter, 5> kIterators{{
    {"d_keys_in"},
    {.name = "d_values_in", .works_as = kValuesOut, .noun = "accumulator (d_values_out's type)"},
    compacted_output("d_keys_out", kKeysIn, "key"),
    compacted_output("d_values_out", kValuesOut, "accumulator"),
    count_output("d_num_runs_out"),
}};
constexpr std::array<OperatorParameter, 2> kOperators{{
    {"equality_op", Role::equality, kKeysIn},
    {"reduction_op", Role::fold, kValuesOut},
}};

struct Gpu : CompactionLaunch {
  using CompactionLaunch::CompactionLaunch;

  static Tuning tune(const Spec& spec) {
    const Type& value = spec.working_type(kValuesOut);
    // The size of the kernel's Runs<u64>: a count, then a value.
    const uint64_t alignment = std::max<uint64_t>(value.alignment, 8);
    const uint64_t total_bytes = alignment + cccl_rt::ceil_div(value.size, alignment) * alignment;
    return tune_for({{spec.working_type(kKeysIn).size}, {value.size}}, total_bytes);
  }

  static std::string source(const Spec& /*spec*/, const Tuning& tuning) {
    return source_for(tuning, "algorithms/reduce_by_key/kernel.cuh");
  }
};

class WideGpu {
 public:
  struct Tuning {
    WideTuning values;
    CompactionLaunch::Tuning keys;

    [[nodiscard]] bool is_valid() const { return values.is_valid() && keys.is_valid(); }
  };

  static bool suits(const Spec& spec) { return is_wide(spec.working_type(kValuesOut)); }
  static Tuning tune(const Spec& spec) {
    return {WideTuning::of(spec, spec.iterators[kValuesIn], spec.working_type(kValuesOut), false),
            CompactionLaunch::tune_for({{spec.working_type(kKeysIn).size}}, sizeof(uint64_t))};
  }
  static std::string source(const Spec& spec, const Tuning& tuning) {
    return segments_preamble(spec) +
           CompactionLaunch::source_for(
               tuning.keys, "algorithms/reduce_by_key/wide_kernel.cuh",
               tuning.values.constants(spec, spec.working_type(kValuesOut)));
  }
  static KernelNames kernels(const Spec&, const Tuning&) {
    return {"cccl_rt_compact", "cccl_rt_wide_segments", "cccl_rt_fold_wide_pieces"};
  }

  WideGpu(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : keys_(image, tuning.keys, call, arena),
        runs_(tuning.values, image.spec().working_type(kValuesOut).size, call, false, arena),
        starts_(arena.take<cccl_rt::u64>(call.n + 2)) {}

  void launch(Launcher& launcher) {
    const bool has_runs = runs_.prepare(launcher, starts_);
    keys_.launch(launcher, starts_);
    if (has_runs) runs_.fold(launcher, 1);
  }

 private:
  CompactionLaunch keys_;
  WideRagged runs_;
  cccl_rt::u64* starts_;
};

}  // namespace

constinit const Algorithm algorithm{
    .description = {.name = "reduce_by_key", .iterators = kIterators, .operators = kOperators},
    .gpu = gpu_backend<Gpu, WideGpu>(),
    .cpu = {run_on_cpu}};

}  // namespace cccl_c::reduce_by_key
