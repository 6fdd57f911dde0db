#include "algorithms/radix_sort/radix_sort.hpp"

#include "cpu/sort.hpp"
#include "launch/sort.hpp"
#include "model/host_memory.hpp"
#include "model/rules.hpp"

namespace cccl_c::radix_sort {
namespace {

constexpr auto kIterators =
    sorts::columns({"d_keys_in", "d_values_in", "d_keys_out", "d_values_out"}, "value", false);

}  // namespace

void refuse_decomposer(const cccl_op_t& decomposer) {
  if (decomposer.name == nullptr) return;
  check_host_bytes(decomposer.name, 1, "decomposer.name");
  if (*decomposer.name == '\0') return;
  throw refusal(CCCL_ERROR_UNSUPPORTED, "decomposer",
                "has a name, but only primitive keys are sorted by their bits")
      .hint("pass a zeroed operator; sort structs with cccl_device_merge_sort and a comparator");
}

constinit const Algorithm algorithm{.description = {.name = "radix_sort",
                                                    .iterators = kIterators,
                                                    .items = "keys",
                                                    .after_failure = FailureState::elements_kept,
                                                    .compiler_threads = 5,
                                                    .check_build = sorts::check_by_image},
                                    .gpu = gpu_backend<SortLaunch>(),
                                    .cpu = {cpu::sort_all, cpu::sort_storage}};

}  // namespace cccl_c::radix_sort
