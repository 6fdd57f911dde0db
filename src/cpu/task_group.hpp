// Spreads the tasks of one run over threads, and brings back the first failure.
#pragma once

#include "cpu/code.hpp"
#include "cpu/threads.hpp"

namespace cccl_c::cpu {

class TaskGroup {
 public:
  // `bytes` is the size of the job, which decides how many threads are worth waking.
  TaskGroup(const Code& code, const Call& call, uint64_t bytes);

  // For use inside a task, in which it runs its own one after another.
  static TaskGroup nested(const Code& code) { return TaskGroup(code); }
  [[nodiscard]] bool is_nested() const { return is_nested_; }
  // For a job whose size shows only as it goes.
  void set_job_size(uint64_t bytes);

  // Runs tasks 0 to count - 1, starting them in order. If the caller's code fails, skips the rest
  // and throws run_failure(), and likewise if the caller cancels. A task may then be left by a
  // jump, so it must own nothing.
  void for_each(uint64_t count, Callback<uint64_t> task);
  void once(Callback<> task);
  // Calls `steps`, which run tasks, and `undo`, uninterrupted, if one of those fails.
  void attempt(Callback<> steps, Callback<> undo) const;

  // A task that waits for another must give up when this turns true.
  [[nodiscard]] bool stopped() const { return stop_.is_set(); }
  void set_failure_state(FailureState state) { state_ = state; }

 private:
  explicit TaskGroup(const Code& code) : code_(code), is_nested_(true) {}
  void work(unsigned worker, Callback<> tasks);

  const Code& code_;
  bool is_nested_ = false;
  uint64_t workers_ = 0;
  FailureState state_{};
  RunFailure* failure_ = nullptr;
  Stop stop_;
  cccl_rt::Report report_;  // unset until a failure, as it is large
};

}  // namespace cccl_c::cpu
