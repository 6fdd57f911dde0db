// The callback with which a caller ends its thread's calls early.
#pragma once

#include <cccl/c/cancel.h>

#include "error/thread.hpp"

namespace cccl_c {

// This thread's.
inline cccl_cancel_callback_t& cancel_callback() noexcept { return this_thread().cancel_callback; }

inline bool should_cancel(const cccl_cancel_callback_t& callback) {
  return callback.should_cancel != nullptr && callback.should_cancel(callback.user_data) != 0;
}

}  // namespace cccl_c
