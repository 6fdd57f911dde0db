// What a probe says about the caller's throws and asserts.
#pragma once

#include "jit/probe/listing.hpp"
#include "jit/source/source.hpp"
#include "model/failure.hpp"

namespace cccl_c::jit {

// Throws COMPILATION if a function can end in no other way.
std::vector<Thrower> find_throwers(const Source& source, const Listing& listing);

}  // namespace cccl_c::jit
