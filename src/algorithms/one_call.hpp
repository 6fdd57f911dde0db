// Built-in operators on primitive types in one call, wherever the data lives.
#pragma once

#include <optional>

#include "lifecycle/algorithm.hpp"

namespace cccl_c::one_call {

using Names = std::array<const char*, kMostIterators>;

void check_primitive(cccl_type_enum type, std::string_view argument);

// Runs a spec of pointers and built-in operators, with a build and storage of the library's own.
// `names` are the pointers' in messages. An output of one element may be on the host in any case.
// Of offsets, the call has only the starts: each segment ends where the next begins.
void run(const Algorithm& algorithm, const Spec& spec, Call call, const Names& names);

struct Segments {
  const void* offsets;
  cccl_type_enum type;
  uint64_t count;
};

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
  std::optional<Segments> segments;
};

// If `needs_init`, a null init stands for the operator's identity.
void fold(const Algorithm& algorithm, const FoldArguments& given, bool needs_init,
          uint64_t options = 0);

struct SortArguments {
  const char* function;
  void* keys;
  cccl_type_enum key_type;
  void* values;
  size_t value_size;
  uint64_t n;
  cccl_op_kind_t order;
  cccl_stream_t stream;
  std::optional<Segments> segments;
};

void sort(const Algorithm& algorithm, const SortArguments& given);

struct SearchArguments {
  const char* function;
  const void* sorted;
  uint64_t n;
  const void* values;
  uint64_t num_values;
  cccl_type_enum type;
  int64_t* out;
  cccl_op_kind_t order;
  cccl_stream_t stream;
};

void search(const Algorithm& algorithm, const SearchArguments& given, uint64_t mode);

}  // namespace cccl_c::one_call
