#include "algorithms/unique_by_key/unique_by_key.hpp"

#include <cccl/c/unique_by_key.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_unique_by_key_build_result_t;

cccl_status_t cccl_device_unique_by_key(Result build, void* d_temp_storage,
                                        size_t* temp_storage_bytes, cccl_iterator_t d_keys_in,
                                        cccl_iterator_t d_values_in, cccl_iterator_t d_keys_out,
                                        cccl_iterator_t d_values_out,
                                        cccl_iterator_t d_num_selected_out, cccl_op_t op,
                                        uint64_t num_items, cccl_stream_t stream) {
  return run_export(
      unique_by_key::algorithm, build.handle,
      {.function = __func__,
       .storage = d_temp_storage,
       .storage_bytes = temp_storage_bytes,
       .iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out, &d_num_selected_out},
       .operators = {&op},
       .n = num_items,
       .stream = stream});
}

CCCL_C_DEFINE_BUILDS(unique_by_key, unique_by_key::algorithm,
                     (Result * build, cccl_iterator_t d_keys_in, cccl_iterator_t d_values_in,
                      cccl_iterator_t d_keys_out, cccl_iterator_t d_values_out,
                      cccl_iterator_t d_num_selected_out, cccl_op_t op),
                     (.iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out,
                                    &d_num_selected_out},
                      .operators = {&op}))
CCCL_C_DEFINE_LIFE_CYCLE(unique_by_key, Result)
