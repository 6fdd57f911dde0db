// Built-in operators on primitive types in one call, wherever the data lives.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::one_call {

void check_primitive(cccl_type_enum type, std::string_view argument);
void check_builtin(cccl_op_kind_t op, const Algorithm& algorithm, std::string_view argument);

// Runs a spec of pointers and built-in operators, with a build and storage of the library's own.
// `names` are the pointers' in messages. An output of one element may be on the host in any case.
void run(const Algorithm& algorithm, const Spec& spec, const Call& call,
         const std::array<const char*, kMostIterators>& names);

// The arguments of a function that folds one array into another.
struct FoldArguments {
  const char* function;
  const void* in;
  void* out;
  uint64_t n;
  cccl_type_enum type;
  cccl_op_kind_t op;
  const void* init;
  cccl_stream_t stream;
};

// If `needs_init`, a null init stands for the operator's identity.
void fold(const Algorithm& algorithm, const FoldArguments& given, bool needs_init,
          uint64_t options = 0);

}  // namespace cccl_c::one_call
