#include "algorithms/three_way_partition/three_way_partition.hpp"

#include <cccl/c/three_way_partition.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_three_way_partition_build_result_t;

cccl_status_t cccl_device_three_way_partition(
    Result build, void* d_temp_storage, size_t* temp_storage_bytes, cccl_iterator_t d_in,
    cccl_iterator_t d_first_part_out, cccl_iterator_t d_second_part_out,
    cccl_iterator_t d_unselected_out, cccl_iterator_t d_num_selected_out,
    cccl_op_t select_first_part_op, cccl_op_t select_second_part_op, uint64_t num_items,
    cccl_stream_t stream) {
  return run_export(three_way_partition::algorithm, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_first_part_out, &d_second_part_out, &d_unselected_out,
                                   &d_num_selected_out},
                     .operators = {&select_first_part_op, &select_second_part_op},
                     .n = num_items,
                     .stream = stream});
}

CCCL_C_DEFINE_BUILDS(three_way_partition, three_way_partition::algorithm,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_first_part_out,
                      cccl_iterator_t d_second_part_out, cccl_iterator_t d_unselected_out,
                      cccl_iterator_t d_num_selected_out, cccl_op_t select_first_part_op,
                      cccl_op_t select_second_part_op),
                     (.iterators = {&d_in, &d_first_part_out, &d_second_part_out, &d_unselected_out,
                                    &d_num_selected_out},
                      .operators = {&select_first_part_op, &select_second_part_op}))
CCCL_C_DEFINE_LIFE_CYCLE(three_way_partition, Result)
