#include "algorithms/segmented_sort/segmented_sort.hpp"

#include "algorithms/segmented_sort/launch.hpp"
#include "cpu/sort.hpp"

namespace cccl_c::segmented_sort {
namespace {

constexpr std::array kNames{"d_keys_in", "d_values_in", "d_keys_out", "d_values_out"};
constexpr auto kEqualIterators = sorts::columns(kNames, "value", true);
constexpr auto kIterators = with_offsets(kEqualIterators);
constexpr auto kImageIterators = with_offsets(sorts::columns(kNames, "value", false));

constexpr Algorithm sort(const char* name, std::span<const IteratorParameter> iterators,
                         bool takes_comparator) noexcept {
  const bool takes_offsets = iterators.size() > sorts::kStarts;
  return {
      .description = {.name = name,
                      .family = "segmented_sort",
                      .iterators = iterators,
                      .operators = std::span(sorts::kComparator).first(takes_comparator ? 1 : 0),
                      .count = takes_offsets ? "num_segments" : nullptr,
                      .has_segments = true,
                      .offsets = takes_offsets ? Slot{sorts::kStarts} : kNoSlot,
                      .items = "keys",
                      .after_failure = FailureState::elements_kept,
                      .compiler_threads = 5,
                      .check_build = takes_comparator ? nullptr : sorts::check_by_image},
      .gpu = gpu_backend<Launch>(),
      .cpu = {cpu::sort_segments, cpu::sort_storage}};
}

}  // namespace

constinit const Algorithm by_image = sort("segmented_sort", kImageIterators, false);
constinit const Algorithm by_comparator = sort("segmented_merge_sort", kIterators, true);
constinit const Algorithm equal = sort("equal_segmented_sort", kEqualIterators, true);

}  // namespace cccl_c::segmented_sort
