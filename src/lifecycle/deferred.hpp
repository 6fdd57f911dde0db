// Runs that nobody waits for, deferred or captured: their mailboxes, and how reports leave them.
#pragma once

#include <functional>

#include "cuda/context.hpp"
#include "device/protocol.cuh"
#include "lifecycle/registry.hpp"

namespace cccl_c::deferred {

// All that is needed to explain a run's report.
struct Caller {
  std::shared_ptr<const Program> program;
  const char* function = "";
  FailureState state = FailureState::output_incomplete;

  [[nodiscard]] Error explain(const cccl_rt::Report& report) const;
  bool operator==(const Caller&) const = default;
};

// A run on the scope's stream. `launch` enqueues it once `run` has its mailbox.
struct Launch {
  const cuda::ContextScope& scope;
  const std::shared_ptr<BuildTag>& build;
  Caller caller;
  cccl_rt::Run& run;
  std::function<void()> launch;
};

void defer(const Launch& launch);

// Keeps the program alive as long as the graph. Only a run that `reports` gets a mailbox.
void capture(const Launch& launch, bool reports);
void release_dead_graphs() noexcept;

// For every run on the GPU that is not captured.
void note_run(const cuda::ContextScope& scope);

// Keeps the failure of a run on the CPU.
void postpone(CUstream stream, const std::shared_ptr<BuildTag>& build, const char* function,
              const Error& error);

// Waits for the scope's stream, whose id it returns, and collects the reports of its runs.
uint64_t wait(const cuda::ContextScope& scope);

// After `wait`, throws the first failure that is due to the build, or with none to the stream.
// `scope` is null in a process that does not use CUDA.
void report(Query query, const cuda::ContextScope* scope, BuildTag* build);

}  // namespace cccl_c::deferred
