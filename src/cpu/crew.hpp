// Spreads the tasks of one run over threads, and brings back the first failure.
#pragma once

#include <atomic>
#include <span>

#include "cpu/threads.hpp"
#include "model/failure.hpp"

namespace cccl_c::host {

class Crew {
 public:
  // `bytes` is the size of the job, which decides how many threads are worth waking.
  Crew(const Spec& spec, std::span<const Thrower> throwers, uint64_t bytes, Aftermath aftermath);

  // Runs tasks 0 to count - 1, starting them in order. If the caller's code fails, skips the rest
  // and throws operator_failure(). A task may then be left by a jump, so it must own nothing.
  void for_each(uint64_t count, Callback<uint64_t> task);
  void once(Callback<> task);

  // A task that waits for another must give up when this turns true.
  [[nodiscard]] bool stopped() const { return stopped_.load(std::memory_order_relaxed); }
  void set_aftermath(Aftermath aftermath) { aftermath_ = aftermath; }

 private:
  void work(unsigned worker, Callback<> tasks);

  const Spec& spec_;
  std::span<const Thrower> throwers_;
  uint64_t workers_;
  Aftermath aftermath_;
  std::atomic<bool> stopped_ = false;
  cccl_rt::Report report_;  // unset until a failure, as it is large
};

}  // namespace cccl_c::host
