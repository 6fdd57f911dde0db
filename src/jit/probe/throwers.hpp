// What a probe says about the caller's functions.
#pragma once

#include "jit/probe/listing.hpp"
#include "jit/source/source.hpp"
#include "model/failure.hpp"

namespace cccl_c::jit {

struct Findings {
  std::vector<Thrower> throwers;
  std::set<size_t> large_functions;  // too large to inline everywhere; by index in functions()
  bool has_effects = false;          // atomics, printing or a clock

  [[nodiscard]] bool can_fail(const Function& function) const;
};

// Throws COMPILATION if a function can end in no other way than a throw.
Findings read_probe(const Source& source, const Listing& listing);

}  // namespace cccl_c::jit
