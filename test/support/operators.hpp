// The built-in operators: where each is allowed, and its twin on the host.
#pragma once

#include "support/description.hpp"

namespace cccl_test {

inline constexpr std::array kFoldKinds{CCCL_PLUS,    CCCL_MULTIPLIES,  CCCL_MINIMUM,
                                       CCCL_MAXIMUM, CCCL_LOGICAL_AND, CCCL_LOGICAL_OR,
                                       CCCL_BIT_AND, CCCL_BIT_OR,      CCCL_BIT_XOR};

std::vector<cccl_op_kind_t> builtin_kinds();
std::string name_of(cccl_op_kind_t kind);  // "CCCL_PLUS"

// On some type other than bool, for a fold; on any type, for the other roles.
bool is_allowed(cccl_op_kind_t kind, Role role);
bool applies(cccl_op_kind_t kind, cccl_type_enum operand);
cccl_type_enum result_of(cccl_op_kind_t kind, cccl_type_enum operand);

// `result` is result_of(kind, operand), or CCCL_BOOLEAN to take that as a truth value.
HostFunction builtin_twin(cccl_op_kind_t kind, cccl_type_enum operand, cccl_type_enum result);

}  // namespace cccl_test
