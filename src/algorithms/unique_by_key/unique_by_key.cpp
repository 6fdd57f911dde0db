#include "algorithms/unique_by_key/unique_by_key.hpp"

#include "launch/compaction.hpp"

namespace cccl_c::unique_by_key {
namespace {

constexpr std::array<IteratorParameter, 5> kIterators{{
    {"d_keys_in"},
    {"d_values_in"},
    compacted_output("d_keys_out", kKeysIn, "key"),
    compacted_output("d_values_out", kValuesIn, "value"),
    count_output("d_num_selected_out"),
}};
constexpr auto kKeysOnlyIterators = [] {
  auto iterators = kIterators;
  iterators[kValuesIn].if_absent = iterators[kValuesOut].if_absent = "keeps keys only";
  return iterators;
}();
constexpr std::array<OperatorParameter, 1> kOperators{{{"op", Role::equality, kKeysIn}}};

struct Gpu : CompactionLaunch {
  using CompactionLaunch::CompactionLaunch;

  static Tuning tune(const Spec& spec) {
    return tune_for({{spec.working_type(kKeysIn).size}, {spec.working_type(kValuesIn).size, false}},
                    sizeof(uint64_t));
  }

  static std::string source(const Spec& /*spec*/, const Tuning& tuning) {
    return source_for(tuning, "algorithms/unique_by_key/kernel.cuh");
  }
};

}  // namespace

constinit const Algorithm algorithm{
    .description = {.name = "unique_by_key", .iterators = kIterators, .operators = kOperators},
    .gpu = gpu_backend<Gpu>(),
    .cpu = {run_on_cpu}};

constinit const Algorithm keys_only{
    .description = {.name = "unique", .iterators = kKeysOnlyIterators, .operators = kOperators},
    .gpu = gpu_backend<Gpu>(),
    .cpu = {run_on_cpu}};

}  // namespace cccl_c::unique_by_key
