#include "algorithms/merge_sort/merge_sort.hpp"

#include "cpu/sort.hpp"
#include "launch/sort.hpp"

namespace cccl_c::merge_sort {
namespace {

constexpr auto kIterators =
    sorts::columns({"d_in_keys", "d_in_items", "d_out_keys", "d_out_items"}, "item", true);

}  // namespace

constinit const Algorithm algorithm{.description = {.name = "merge_sort",
                                                    .iterators = kIterators,
                                                    .operators = sorts::kComparator,
                                                    .items = "keys",
                                                    .after_failure = FailureState::elements_kept,
                                                    .compiler_threads = 5},
                                    .gpu = gpu_backend<SortLaunch>(),
                                    .cpu = {cpu::sort_all, cpu::sort_storage}};

}  // namespace cccl_c::merge_sort
