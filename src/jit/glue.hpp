// Names a build's types for the kernels of either target.
#pragma once

#include <string>

#include "model/spec.hpp"

namespace cccl_c::jit {

// Defines, for each parameter NAME of the description:
//   cccl_rt::type_of::NAME  its type, from device/iterators.cuh or device/operators.cuh, whose
//                           bytes are the pointer or the state
//   cccl_rt::slot_of::NAME  an iterator's slot
// and type_of::init, the type of an initial value.
std::string glue(const Recipe& recipe);

// To follow the kernels: those of model/inspections.hpp, if the build is debug mode's.
std::string inspections(const Recipe& recipe);

// The C++ type of an element.
std::string spell(const Type& type);

}  // namespace cccl_c::jit
