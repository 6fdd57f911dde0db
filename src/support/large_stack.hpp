// For code that needs more stack than the caller's thread may have.
#pragma once

#include <functional>

namespace cccl_c {

// Calls `body` on this thread but on a stack of its own: 256 MiB, or less under a limit on memory.
// Exceptions pass through. The thread cannot be cancelled meanwhile.
void on_large_stack(const std::function<void()>& body);

// Whether a fault at `address` means that the latest such stack has overflowed. Signal-safe.
bool overflows_large_stack(const void* address) noexcept;

}  // namespace cccl_c
