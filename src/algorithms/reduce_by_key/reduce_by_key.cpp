#include "algorithms/reduce_by_key/reduce_by_key.hpp"

#include <algorithm>
#include "launch/compaction.hpp"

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

}  // namespace

constinit const Algorithm algorithm{
    .description = {.name = "reduce_by_key", .iterators = kIterators, .operators = kOperators},
    .gpu = gpu_backend<Gpu>(),
    .cpu = {run_on_cpu}};

}  // namespace cccl_c::reduce_by_key
