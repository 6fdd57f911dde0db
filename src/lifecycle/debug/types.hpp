// Compares what the caller's functions point to with the descriptors.
#pragma once

#include "lifecycle/program.hpp"

namespace cccl_c::debug {

// Throws CCCL_ERROR_TYPE_MISMATCH for the first function that does not fit.
void check_types(const Recipe& recipe, const DebugFacts& facts);

}  // namespace cccl_c::debug
