// Names a build's types for the kernels of either target.
#pragma once

#include <string>

#include "model/spec.hpp"

namespace cccl_c::jit {

// Defines, in namespace cccl_rt, from kernels/operators.cuh and kernels/iterators.cuh:
//   Operand            the accumulator, or the key
//   Item               a sort's item; Empty if there is none
//   Op                 an operator or an ordering; its bytes are the state
//   In, Out, InItems, OutItems
std::string glue(const Spec& spec);

}  // namespace cccl_c::jit
