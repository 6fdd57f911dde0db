#include "algorithms/radix_sort/radix_sort.hpp"

#include <cccl/c/radix_sort.h>

#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_radix_sort_build_result_t;

cccl_status_t cccl_device_radix_sort(Result build, void* d_temp_storage, size_t* temp_storage_bytes,
                                     cccl_iterator_t d_keys_in, cccl_iterator_t d_keys_out,
                                     cccl_iterator_t d_values_in, cccl_iterator_t d_values_out,
                                     cccl_op_t decomposer, uint64_t num_items, int begin_bit,
                                     int end_bit, bool is_overwrite_okay, int* selector,
                                     cccl_stream_t stream) {
  sorts::Order order(selector);
  return order.finish(
      run_export(radix_sort::algorithm, build.handle,
                 {.function = __func__,
                  .storage = d_temp_storage,
                  .storage_bytes = temp_storage_bytes,
                  .iterators = {&d_keys_in, &d_values_in, &d_keys_out, &d_values_out},
                  .n = num_items,
                  .shape = {.may_overwrite = is_overwrite_okay},
                  .parameters = order.parameters(),
                  .stream = stream},
                 [&](const Spec& spec, RunArguments& arguments) {
                   radix_sort::refuse_decomposer(decomposer);
                   order.read(spec, arguments, begin_bit, end_bit);
                 }));
}

CCCL_C_DEFINE_BUILDS(radix_sort, radix_sort::algorithm,
                     (Result * build, cccl_sort_order_t sort_order, cccl_iterator_t d_keys_in,
                      cccl_iterator_t d_values_in, cccl_op_t decomposer,
                      const char* /*decomposer_return_type*/),
                     (
                             .iterators = {&d_keys_in, &d_values_in},
                             .options = static_cast<uint64_t>(sort_order),
                             .check_rest = [&](Problems& problems) {
                               problems.check([&] { radix_sort::refuse_decomposer(decomposer); });
                             }))
CCCL_C_DEFINE_LIFE_CYCLE(radix_sort, Result)
