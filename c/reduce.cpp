#include "algorithms/reduce/reduce.hpp"

#include <cccl/c/reduce.h>

#include "algorithms/one_call.hpp"
#include "exports.hpp"

using namespace cccl_c;
using Result = cccl_device_reduce_build_result_t;

constexpr auto ignore_unwanted_init = [](const Spec& spec, RunArguments& arguments) {
  if (spec.init_kind == CCCL_NO_INIT) arguments.init = nullptr;
};

cccl_status_t cccl_reduce(const void* in, void* out, uint64_t n, cccl_type_enum type,
                          cccl_op_kind_t op, const void* init, cccl_stream_t stream) {
  const one_call::FoldArguments arguments{__func__, in, out, n, type, op, init, stream};
  return guard(__func__, [&] { one_call::fold(reduce::algorithm, arguments, true); });
}

cccl_status_t cccl_device_reduce(Result build, void* d_temp_storage, size_t* temp_storage_bytes,
                                 cccl_iterator_t d_in, cccl_iterator_t d_out, uint64_t num_items,
                                 cccl_op_t op, cccl_value_t init, cccl_stream_t stream) {
  return run_export(reduce::algorithm, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .init = &init,
                     .stream = stream},
                    ignore_unwanted_init);
}

cccl_status_t cccl_device_reduce_nondeterministic(Result build, void* d_temp_storage,
                                                  size_t* temp_storage_bytes, cccl_iterator_t d_in,
                                                  cccl_iterator_t d_out, uint64_t num_items,
                                                  cccl_op_t op, cccl_value_t init,
                                                  cccl_stream_t stream) {
  return run_export(reduce::algorithm, build.handle,
                    {.function = __func__,
                     .storage = d_temp_storage,
                     .storage_bytes = temp_storage_bytes,
                     .iterators = {&d_in, &d_out},
                     .operators = {&op},
                     .n = num_items,
                     .init = &init,
                     .stream = stream},
                    ignore_unwanted_init);
}

CCCL_C_DEFINE_BUILDS(reduce, reduce::algorithm,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_out, cccl_op_t op,
                      cccl_value_t init, cccl_determinism_t determinism),
                     (.iterators = {&d_in, &d_out}, .operators = {&op}, .init = &init.type,
                      .init_kind = CCCL_VALUE_INIT, .determinism = determinism))
CCCL_C_DEFINE_BUILDS(reduce_v306, reduce::algorithm,
                     (Result * build, cccl_iterator_t d_in, cccl_iterator_t d_out, cccl_op_t op,
                      cccl_type_info init_type, cccl_init_kind_t init_kind,
                      cccl_determinism_t determinism),
                     (.iterators = {&d_in, &d_out}, .operators = {&op}, .init = &init_type,
                      .init_kind = init_kind, .determinism = determinism))
CCCL_C_DEFINE_LIFE_CYCLE(reduce, Result)
