// Turns the C arguments of a build into a Recipe, or reports all that is wrong with them.
#pragma once

#include <array>
#include <string_view>

#include "model/spec.hpp"

namespace cccl_c {

struct TargetArguments {
  int cc_major = CCCL_CC_CURRENT;
  int cc_minor = 0;
  std::array<const char*, 4> paths{};  // cub, thrust, libcudacxx, ctk
  const cccl_build_config* config = nullptr;
};

struct BuildArguments {
  Algorithm algorithm = Algorithm::reduce;
  const cccl_iterator_t* in = nullptr;
  const cccl_iterator_t* out = nullptr;
  const cccl_iterator_t* in_items = nullptr;  // a sort's
  const cccl_iterator_t* out_items = nullptr;
  const cccl_op_t* op = nullptr;
  const cccl_type_info* init = nullptr;  // not a sort's
  bool inclusive = false;
  cccl_init_kind_t init_kind = CCCL_NO_INIT;
  cccl_determinism_t determinism = CCCL_RUN_TO_RUN;
  TargetArguments target;
};

// If `links_later`, functions may lack code. The recipe's cc may still be CCCL_CC_CURRENT.
Recipe read_recipe(const BuildArguments& arguments, bool links_later);

// The blobs of a _link_ltoir call.
std::vector<Piece> read_blobs(const void* const* blobs, const size_t* sizes, size_t count);

inline Type type_of(const cccl_type_info& info) { return {info.type, info.size, info.alignment}; }

// How a sort's caller says that there are no items.
inline bool is_absent(const cccl_iterator_t& items) {
  return items.type == CCCL_POINTER && items.state == nullptr;
}

uint64_t hash_code(std::string_view code);

}  // namespace cccl_c
