// The C arguments of a build or a run, unchecked, in the order of the algorithm's description.
#pragma once

#include <cccl/c/types.h>

#include <array>

#include "model/description.hpp"
#include "model/shape.hpp"
#include "model/type.hpp"
#include "support/callback.hpp"

namespace cccl_c {

using IteratorArguments = std::array<const cccl_iterator_t*, kMostIterators>;
using OperatorArguments = std::array<const cccl_op_t*, kMostOperators>;

struct TargetArguments {
  int cc_major = CCCL_CC_CURRENT;
  int cc_minor = 0;
  std::array<const char*, 4> paths{};  // cub, thrust, libcudacxx, ctk
  const cccl_build_config* config = nullptr;
};

struct BuildArguments {
  IteratorArguments iterators{};  // null for a pointer to the type that the output works as
  OperatorArguments operators{};
  const cccl_type_info* init = nullptr;
  cccl_init_kind_t init_kind = CCCL_NO_INIT;
  cccl_determinism_t determinism = CCCL_RUN_TO_RUN;
  uint64_t options = 0;
  Callback<Problems&> check_rest;  // arguments that a spec has no place for
  TargetArguments target;
};

struct RunArguments {
  const char* function = "";
  void* storage = nullptr;
  size_t* storage_bytes = nullptr;
  IteratorArguments iterators{};
  OperatorArguments operators{};
  uint64_t n = 0;
  Shape shape;
  const cccl_value_t* init = nullptr;  // at most one of these two
  const cccl_iterator_t* future_init = nullptr;
  uint64_t options = 0;              // that the function implies
  const void* parameters = nullptr;  // see Call
  cccl_stream_t stream = nullptr;

  [[nodiscard]] cccl_init_kind_t init_kind() const {
    if (init != nullptr) return CCCL_VALUE_INIT;
    return future_init != nullptr ? CCCL_FUTURE_VALUE_INIT : CCCL_NO_INIT;
  }
};

inline Type type_of(const cccl_type_info& info) { return {info.type, info.size, info.alignment}; }

inline bool is_null_pointer(const cccl_iterator_t& iterator) {
  return iterator.type == CCCL_POINTER && iterator.state == nullptr;
}

}  // namespace cccl_c
