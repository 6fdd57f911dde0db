// Puts a checked run on its stream, and waits for it as the call's mode asks.
#pragma once

#include "cuda/context.hpp"
#include "lifecycle/registry.hpp"

namespace cccl_c {

using BuildTag = std::shared_ptr<deferred::BuildTag>;

// `instead`, if any, launches other kernels of the program's than the algorithm's.
void enqueue(const std::shared_ptr<Program>& program, const Call& call,
             const cuda::ContextScope& scope, const BuildTag& tag,
             const Callback<Launcher&>* instead = nullptr);

}  // namespace cccl_c
