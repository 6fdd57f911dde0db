#include "algorithms/select/select.hpp"

#include <cccl/c/select.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_select_build_result_t;

cccl_status_t cccl_device_select_if(Result build, void* d_temp_storage, size_t* temp_storage_bytes,
                                    cccl_iterator_t d_in, cccl_iterator_t d_out,
                                    cccl_iterator_t d_num_selected_out, cccl_op_t op,
                                    uint64_t num_items, cccl_stream_t stream) {
  return run_export(selection::by_predicate, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out, &d_num_selected_out},
                     .operators = {&op},
                     .n = num_items,
                     .stream = stream});
}

cccl_status_t cccl_device_select_flagged(Result build, void* d_temp_storage,
                                         size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                         cccl_iterator_t d_flags, cccl_iterator_t d_out,
                                         cccl_iterator_t d_num_selected_out, uint64_t num_items,
                                         cccl_stream_t stream) {
  return run_export(selection::by_flags, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_flags, &d_out, &d_num_selected_out},
                     .n = num_items,
                     .stream = stream});
}

CCCL_C_DEFINE_BUILDS(select_if, selection::by_predicate,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_out,
                      cccl_iterator_t d_num_selected_out, cccl_op_t op),
                     (.iterators = {&d_in, &d_out, &d_num_selected_out}, .operators = {&op}))
CCCL_C_DEFINE_BUILDS(select_flagged, selection::by_flags,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_flags,
                      cccl_iterator_t d_out, cccl_iterator_t d_num_selected_out),
                     (.iterators = {&d_in, &d_flags, &d_out, &d_num_selected_out}))
CCCL_C_DEFINE_LIFE_CYCLE(select, Result)
