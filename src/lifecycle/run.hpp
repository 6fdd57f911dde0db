// Runs a loaded program on its target, and waits for streams.
#pragma once

#include "lifecycle/enqueue.hpp"
#include "lifecycle/registry.hpp"

namespace cccl_c {

// Checks everything, then answers the size query or runs.
void run(const Build& build, const RunArguments& arguments);

// The last steps of run(), for a call whose memory is already checked. Code that cannot fail needs
// no tag.
void run_on_host(const std::shared_ptr<Program>& program, Call call, const BuildTag& tag = {});
void run_on_device(const std::shared_ptr<Program>& program, Call call,
                   const cuda::ContextScope& scope, const BuildTag& tag = {});

// Waits, then throws the first failure that is due to `build`, or with none to the stream.
void synchronize(cccl_stream_t stream, const Build* build = nullptr);

// This thread's mode.
cccl_check_mode_t check_mode() noexcept;
void set_check_mode(cccl_check_mode_t mode) noexcept;

}  // namespace cccl_c
