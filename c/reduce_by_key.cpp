#include "algorithms/reduce_by_key/reduce_by_key.hpp"

#include <cccl/c/reduce_by_key.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_reduce_by_key_build_result_t;

cccl_status_t cccl_device_reduce_by_key(Result build, void* d_temp_storage,
                                        size_t* temp_storage_bytes, cccl_iterator_t d_keys_in,
                                        cccl_iterator_t d_values_in, cccl_iterator_t d_keys_out,
                                        cccl_iterator_t d_values_out,
                                        cccl_iterator_t d_num_runs_out, cccl_op_t equality_op,
                                        cccl_op_t reduction_op, uint64_t num_items,
                                        cccl_stream_t stream) {
  return run_export(
      reduce_by_key::algorithm, build.handle,
      {.function = __func__,
       .storage = d_temp_storage,
       .storage_bytes = temp_storage_bytes,
       .iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out, &d_num_runs_out},
       .operators = {&equality_op, &reduction_op},
       .n = num_items,
       .stream = stream});
}

CCCL_C_DEFINE_BUILDS(
    reduce_by_key, reduce_by_key::algorithm,
    (Result * build, cccl_iterator_t d_keys_in, cccl_iterator_t d_values_in,
     cccl_iterator_t d_keys_out, cccl_iterator_t d_values_out, cccl_iterator_t d_num_runs_out,
     cccl_op_t equality_op, cccl_op_t reduction_op),
    (.iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out, &d_num_runs_out},
     .operators = {&equality_op, &reduction_op}))
CCCL_C_DEFINE_LIFE_CYCLE(reduce_by_key, Result)
