#include "algorithms/three_way_partition/three_way_partition.hpp"

#include "launch/compaction.hpp"
#include "model/rules.hpp"

namespace cccl_c::three_way_partition {
namespace {

constexpr std::array<IteratorParameter, 5> kIterators{{
    {"d_in"},
    compacted_output("d_first_part_out", kIn, "input"),
    compacted_output("d_second_part_out", kIn, "input"),
    compacted_output("d_unselected_out", kIn, "input"),
    count_output("d_num_selected_out", 2),
}};
constexpr std::array<OperatorParameter, 2> kOperators{{
    {"select_first_part_op", Role::predicate, kIn},
    {"select_second_part_op", Role::predicate, kIn},
}};

void check_build(const Spec& spec, Problems& problems) {
  const auto links_later = [&](Slot slot) {
    const std::optional<Function>& function = spec.operators[slot].function;
    return function && function->lacks_code();
  };
  // Code that was refused is missing too.
  if (links_later(kIsFirst) == links_later(kIsSecond) || !problems.empty()) return;
  const Slot late = links_later(kIsFirst) ? kIsFirst : kIsSecond;
  problems.add(invalid(kOperators.at(late).name, "has no code, but {} needs no link",
                       kOperators.at(1 - late).name)
                   .hint("pass the code of both predicates now, or link both later"));
}

struct Gpu : CompactionLaunch {
  using CompactionLaunch::CompactionLaunch;

  static Tuning tune(const Spec& spec) {
    return tune_for({{spec.working_type(kIn).size}}, 2 * sizeof(uint64_t));
  }

  static std::string source(const Spec& /*spec*/, const Tuning& tuning) {
    return source_for(tuning, "algorithms/three_way_partition/kernel.cuh");
  }
};

}  // namespace

constinit const Algorithm algorithm{.description = {.name = "three_way_partition",
                                                    .iterators = kIterators,
                                                    .operators = kOperators,
                                                    .check_build = check_build},
                                    .gpu = gpu_backend<Gpu>(),
                                    .cpu = {run_on_cpu}};

}  // namespace cccl_c::three_way_partition
