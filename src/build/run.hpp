// Runs a loaded program on its target, and waits for streams.
#pragma once

#include "build/registry.hpp"
#include "cuda/context.hpp"

namespace cccl_c {

// Checks everything, then answers the size query or runs.
void run(const Build& build, void* storage, size_t* storage_bytes, const RunArguments& arguments);

// The last steps of run(), for a call whose memory is already checked.
void run_on_host(const Program& program, Call call);
void run_on_device(const std::shared_ptr<Program>& program, Call call,
                   const cuda::ContextScope& scope, bool capturing);

void synchronize(cccl_stream_t stream);

// This thread's mode.
cccl_check_mode_t check_mode() noexcept;
void set_check_mode(cccl_check_mode_t mode) noexcept;

}  // namespace cccl_c
