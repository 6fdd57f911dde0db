// Whether the parts of a spec fit each other and its description.
#pragma once

#include <string_view>

#include "error/error.hpp"
#include "model/spec.hpp"

namespace cccl_c {

inline Role dereference_role(const IteratorParameter& parameter) {
  return parameter.access == Access::write ? Role::write : Role::read;
}

// Whether `kind` can play `role` for some primitive type, and then for these.
void check_op_kind(cccl_op_kind_t kind, Role role, std::string_view algorithm,
                   std::string_view argument);
void check_op_fits(cccl_op_kind_t kind, Role role, const Signature& signature,
                   std::string_view algorithm, std::string_view argument);

// Whether values can pass from the inputs through the operators to the outputs.
void check_types_fit(const Spec& spec, Problems& problems);
void check_options(const Spec& spec, Problems& problems);

// Every rule, for a spec that comes from outside.
void check_spec(const Spec& spec);

// Whether a built-in kind gives a truth value, whatever its operands are.
bool gives_truth(cccl_op_kind_t kind);

}  // namespace cccl_c
