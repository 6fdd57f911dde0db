#include "model/spec.hpp"

#include <fmt/format.h>

#include <array>

namespace cccl_c {

const char* name_of(Algorithm algorithm) {
  return std::array{"reduce", "scan", "merge_sort"}.at(static_cast<size_t>(algorithm));
}

const char* name_of(cccl_op_kind_t kind) {
  static constexpr std::array kNames{
      "CCCL_STATELESS",    "CCCL_STATEFUL",    "CCCL_PLUS",       "CCCL_MINUS",
      "CCCL_MULTIPLIES",   "CCCL_DIVIDES",     "CCCL_MODULUS",    "CCCL_EQUAL_TO",
      "CCCL_NOT_EQUAL_TO", "CCCL_GREATER",     "CCCL_LESS",       "CCCL_GREATER_EQUAL",
      "CCCL_LESS_EQUAL",   "CCCL_LOGICAL_AND", "CCCL_LOGICAL_OR", "CCCL_LOGICAL_NOT",
      "CCCL_BIT_AND",      "CCCL_BIT_OR",      "CCCL_BIT_XOR",    "CCCL_BIT_NOT",
      "CCCL_IDENTITY",     "CCCL_NEGATE",      "CCCL_MINIMUM",    "CCCL_MAXIMUM"};
  static_assert(kNames.size() == CCCL_MAXIMUM + 1);
  return kNames.at(kind);
}

const char* name_of(cccl_init_kind_t kind) {
  return std::array{"CCCL_VALUE_INIT", "CCCL_FUTURE_VALUE_INIT", "CCCL_NO_INIT"}.at(kind);
}

int Function::arity() const {
  return role == Role::op || role == Role::comparator ? 3 + static_cast<int>(stateful) : 2;
}

std::string Function::label() const {
  const std::string_view what = role == Role::op           ? "operator"
                                : role == Role::comparator ? "comparator"
                                                           : std::string_view(argument);
  return fmt::format("{} \"{}\"", what, name);
}

std::vector<const Function*> Spec::functions() const {
  std::vector<const Function*> all;
  if (op.function) all.push_back(&*op.function);
  for (const Iterator* iterator :
       {&data.in, items ? &items->in : nullptr, &data.out, items ? &items->out : nullptr}) {
    if (iterator == nullptr || !iterator->custom) continue;
    all.push_back(&iterator->custom->advance);
    all.push_back(&iterator->custom->dereference);
  }
  return all;
}

}  // namespace cccl_c
