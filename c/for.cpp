#include "algorithms/for/for.hpp"

#include <cccl/c/for.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_for_build_result_t;

cccl_status_t cccl_device_for(Result build, cccl_iterator_t d_data, uint64_t num_items,
                              cccl_op_t op, cccl_stream_t stream) {
  return run_export(for_each::algorithm, build.handle,
                    {.function = __func__,
                     .iterators = {&d_data},
                     .operators = {&op},
                     .n = num_items,
                     .stream = stream});
}

CCCL_C_DEFINE_BUILDS(for, for_each::algorithm, (Result* build, cccl_iterator_t d_data, cccl_op_t op), (.iterators = {&d_data}, .operators = {&op}))
CCCL_C_DEFINE_LIFE_CYCLE(for, Result)
