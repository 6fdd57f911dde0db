// Built-in operators on primitive types in one call, wherever the data lives.
#pragma once

#include "lifecycle/gpu_algorithm.hpp"

namespace cccl_c::one_call {

struct Fold {
  const char* function;
  const void* in;
  void* out;
  uint64_t n;
  cccl_type_enum type;
  cccl_op_kind_t op;
  const void* init;
  cccl_stream_t stream;
};

void reduce(const Fold& arguments);
void scan(const Fold& arguments, bool inclusive);
void merge_sort(void* keys, cccl_type_enum key_type, void* values, size_t value_size, uint64_t n,
                cccl_op_kind_t order, cccl_stream_t stream);

}  // namespace cccl_c::one_call
