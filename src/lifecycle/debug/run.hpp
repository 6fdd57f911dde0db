// A run in debug mode: first the checks of types and data, and then the run itself, by a build that
// watches each call of the caller's code.
#pragma once

#include "lifecycle/enqueue.hpp"

namespace cccl_c::debug {

// `scope` is null on the CPU.
void run(const std::shared_ptr<Program>& program, const Call& call, const cuda::ContextScope* scope,
         const BuildTag& tag);

}  // namespace cccl_c::debug
