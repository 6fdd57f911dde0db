// The stack that the calling thread was given. A coroutine has another, of which nothing is known,
// and which passes for the thread's if it lies within that.
#pragma once

#include <cstddef>

namespace cccl_c {

// The bytes below the caller's frame, or 0 if that is not known.
size_t stack_left() noexcept;

// Whether the address is known to be in a frame of the caller or of those above it.
bool is_in_live_frame(const void* address) noexcept;

}  // namespace cccl_c
