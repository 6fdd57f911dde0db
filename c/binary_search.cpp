#include "algorithms/binary_search/binary_search.hpp"

#include <cccl/c/binary_search.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_binary_search_build_result_t;

cccl_status_t cccl_device_binary_search(Result build, cccl_iterator_t d_data, uint64_t num_items,
                                        cccl_iterator_t d_values, uint64_t num_values,
                                        cccl_iterator_t d_out, cccl_op_t op, cccl_stream_t stream) {
  return run_export(binary_search::algorithm, build.transform.handle,
                    {.function = __func__,
                     .iterators = {&d_data, &d_values, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .shape = {.count = num_values},
                     .stream = stream});
}

cccl_status_t cccl_device_binary_search_link_ltoir(
    Result* build, const void** blobs, const size_t* sizes, size_t count,
    const char* /*kernel_lowered_name*/, size_t /*values_value_size*/, size_t /*output_value_size*/,
    size_t /*op_state_size*/, size_t /*op_state_alignment*/, int /*cc_major*/, int /*cc_minor*/) {
  return Exports<Result>::link(__func__, "binary_search", build, blobs, sizes, count);
}

CCCL_C_DEFINE_BUILDS(binary_search, binary_search::algorithm,
                     (Result * build, cccl_binary_search_mode_t mode, cccl_iterator_t d_data,
                      cccl_iterator_t d_values, cccl_iterator_t d_out, cccl_op_t op),
                     (.iterators = {&d_data, &d_values, &d_out}, .operators = {&op},
                      .options = static_cast<uint64_t>(mode)))
CCCL_C_DEFINE_LINKED_LIFE_CYCLE(binary_search, Result)
