// Checks the C arguments of a run against its build, as far as needs no knowledge of the target.
#pragma once

#include "model/arguments.hpp"
#include "model/regions.hpp"

namespace cccl_c {

// What a build remembers of the descriptors that it was made from.
struct Origin {
  // The text may be gone by the time of a run, so these are only compared. One pair for each of
  // Spec::functions().
  std::vector<std::pair<const char*, const char*>> names_and_code;
  // For each operator, what stands in when a run passes a zeroed one; may be empty.
  std::vector<std::string> op_states;
};

Origin origin_of(const BuildArguments& arguments, const Spec& spec);

// Whether these are the function, types and operators that were built. Enough for a size query.
void check_against_build(const RunArguments& arguments, const Spec& spec, const Origin& origin);

// Reads the pointers and states of checked arguments, and lists the memory that they name.
Call read_call(const RunArguments& arguments, const Spec& spec, const Origin& origin,
               Regions& regions);

}  // namespace cccl_c
