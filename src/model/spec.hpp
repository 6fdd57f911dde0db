// What a build is, as checked values. Nothing below this layer sees a C descriptor.
#pragma once

#include <cccl/c/types.h>

#include <bit>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "model/description.hpp"
#include "model/type.hpp"

namespace cccl_c {

// "CCCL_PLUS" and so on.
const char* name_of(cccl_op_kind_t kind);
const char* name_of(cccl_init_kind_t kind);

// What follows from a role.
struct RoleFacts {
  const char* noun;        // in messages; null for an iterator's functions
  const char* parameters;  // in C, after an operator's state
  int arity;               // likewise
  bool gives_truth;
};
const RoleFacts& facts_of(Role role);

inline bool is_host_code(cccl_op_code_type type) {
  return type == CCCL_OP_HOST_FUNCTION || type == CCCL_OP_HOST_LOOP;
}

// One of the caller's functions.
struct Function {
  std::string name;      // a C identifier
  std::string argument;  // where it was passed: "op", "d_in.advance"
  Role role = Role::fold;
  bool stateful = false;  // an operator that takes its state first
  cccl_op_code_type code_type = CCCL_OP_LTOIR;
  uint64_t code_size = 0;  // 0: the code comes later, through _link_ltoir
  uint64_t code_hash = 0;
  const void* address = nullptr;  // of a host function; never stored, and in no cache key

  [[nodiscard]] int arity() const;
  // Whether the caller has compiled it for the CPU.
  [[nodiscard]] bool is_host() const { return is_host_code(code_type); }
  [[nodiscard]] bool lacks_code() const { return code_size == 0 && !is_host(); }
  // `operator "add"`, `comparator "by_price"` or `d_in.advance "step"`, for messages.
  [[nodiscard]] std::string label() const;
};

struct StateLayout {
  uint64_t size = 0;
  uint64_t alignment = 1;
  bool operator==(const StateLayout&) const = default;

  // A caller's size may leave out the padding after the last member.
  static StateLayout padded(uint64_t size, uint64_t alignment) {
    if (size == 0) return {};
    const bool can_round = std::has_single_bit(alignment) && size <= ~alignment;
    return {can_round ? (size + alignment - 1) & -alignment : size, alignment};
  }
};

struct Operator {
  cccl_op_kind_t kind = CCCL_STATELESS;
  std::optional<Function> function;  // none for a built-in kind on a primitive type
  StateLayout state;
};

struct Iterator {
  struct Custom {
    Function advance;
    Function dereference;
    StateLayout state;
  };
  Type value;
  std::optional<Custom> custom;  // none for a pointer

  static Iterator absent() { return {Type{.size = 0}}; }
  [[nodiscard]] bool is_absent() const { return value.size == 0; }
};

// The types of an operator's parameters. A truth value is a CCCL_BOOLEAN.
struct Signature {
  std::vector<Type> operands;
  std::optional<Type> result;

  // If so, no kind is built in.
  [[nodiscard]] bool has_struct() const;
};

struct Spec {
  const Description* description = nullptr;
  std::vector<Iterator> iterators;  // one for each of the description's
  std::vector<Operator> operators;  // likewise
  Type init;                        // if the description takes one
  cccl_init_kind_t init_kind = CCCL_NO_INIT;
  cccl_determinism_t determinism = CCCL_RUN_TO_RUN;
  uint64_t options = 0;  // the algorithm's own

  // The type that the algorithm handles a slot's elements as.
  [[nodiscard]] const Type& working_type(Slot slot) const;
  [[nodiscard]] Signature signature(Slot op) const;
  // Whether the operator is a built-in division of integers, which fails on a zero.
  [[nodiscard]] bool divides_integers(Slot op) const;

  // The iterator whose elements become the left operands of this operator.
  [[nodiscard]] Slot input_of(Slot op) const;

  // The operators, then each iterator's advance and dereference, in argument order.
  [[nodiscard]] std::vector<const Function*> functions() const;
  // Null if there is none.
  [[nodiscard]] const Function* first_host_function() const;
};

inline bool has_offsets(const Spec& spec) { return spec.description->offsets != kNoSlot; }

// The positions of a description's or a spec's iterators or operators.
template <class List>
auto slots_of(const List& list) {
  return std::views::iota(Slot{0}, static_cast<Slot>(list.size()));
}

// One piece of the caller's code, byte for byte as it was passed.
struct Piece {
  std::string name;      // NAME in NAME.cu, unique within a recipe
  std::string argument;  // "op.code", "op.extra_ltoirs[0]"
  cccl_op_code_type type = CCCL_OP_CPP_SOURCE;
  std::string bytes;
};

// Among a recipe's flags, it asks for debug mode's build.
inline constexpr std::string_view kDebugFlag = "-DCCCL_C_INTERNAL_DEBUG";

// All that decides the compiled code, apart from the toolchain and included files.
struct Recipe {
  Spec spec;
  int cc = CCCL_CC_HOST;  // 10 * major + minor
  // In compile order: a function's extra pieces, then its own. Identical pieces stand once.
  std::vector<Piece> pieces;
  std::vector<std::string> flags;
  std::vector<std::string> include_dirs;  // bare folders: the config's, then the target's

  [[nodiscard]] bool on_host() const { return cc == CCCL_CC_HOST; }
  [[nodiscard]] bool is_debug() const;
};

}  // namespace cccl_c
