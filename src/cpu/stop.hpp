// Tells the threads of a run to end it early, after a failure or at the caller's wish.
#pragma once

#include <atomic>

#include "error/cancel.hpp"

namespace cccl_c::cpu {

class Stop {
 public:
  [[nodiscard]] bool is_set() const { return is_set_.load(std::memory_order_relaxed); }
  // True for the first to do so.
  bool set() { return !is_set_.exchange(true); }

  // These two are for the caller's thread.
  void poll() {
    if (!is_set() && should_cancel(callback_)) is_cancelled_ = set();
  }
  [[nodiscard]] bool is_cancelled() const { return is_cancelled_; }

 private:
  const cccl_cancel_callback_t& callback_ = cancel_callback();
  std::atomic<bool> is_set_ = false;
  bool is_cancelled_ = false;
};

}  // namespace cccl_c::cpu
