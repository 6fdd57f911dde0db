#include "algorithms/transform/transform.hpp"

#include <cccl/c/transform.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_transform_build_result_t;

cccl_status_t cccl_device_unary_transform(Result build, cccl_iterator_t d_in, cccl_iterator_t d_out,
                                          uint64_t num_items, cccl_op_t op, cccl_stream_t stream) {
  return run_export(transform::unary, build.handle,
                    {.function = __func__,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .stream = stream});
}

cccl_status_t cccl_device_binary_transform(Result build, cccl_iterator_t d_in1,
                                           cccl_iterator_t d_in2, cccl_iterator_t d_out,
                                           uint64_t num_items, cccl_op_t op, cccl_stream_t stream) {
  return run_export(transform::binary, build.handle,
                    {.function = __func__,
                     .iterators = {&d_in1, &d_in2, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .stream = stream});
}

CCCL_C_DEFINE_BUILDS(unary_transform, transform::unary,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_out, cccl_op_t op),
                     (.iterators = {&d_in, &d_out}, .operators = {&op}))
CCCL_C_DEFINE_BUILDS(binary_transform, transform::binary,
                     (Result * build, cccl_iterator_t d_in1, cccl_iterator_t d_in2,
                      cccl_iterator_t d_out, cccl_op_t op),
                     (.iterators = {&d_in1, &d_in2, &d_out}, .operators = {&op}))
CCCL_C_DEFINE_LIFE_CYCLE(transform, Result)
