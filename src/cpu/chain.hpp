// Passes a running total from tile to tile, in order: the CPU's look-back. The task whose turn it
// is also takes the turns of those that wait behind it, so a waiting thread that loses its core
// holds up no other.
#pragma once

#include <mutex>

#include "cpu/task_group.hpp"

namespace cccl_c::cpu {

class Chain {
 public:
  explicit Chain(const TaskGroup& tasks) : tasks_(tasks) {}
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  // Returns once exchange(value) has run for this tile. False if the run has failed.
  bool trade(uint64_t tile, void* value);

 protected:
  ~Chain() = default;

  // Takes a tile's total from `value`, and leaves that of all earlier tiles. Runs under a lock, so
  // it must not call the caller's code, which may never return.
  virtual void exchange(void* value) = 0;
  // Follows each exchange, outside the lock.
  virtual void advance() {}

 private:
  struct Ticket {
    uint64_t tile;
    void* value;
    Ticket* next = nullptr;
    std::atomic<bool> served = false;
  };

  bool queue_unless_next(Ticket& ticket);
  Ticket* take(uint64_t tile);
  bool serve_next();
  bool wait(const Ticket& ticket);

  const TaskGroup& tasks_;
  std::mutex mutex_;
  uint64_t turn_ = 0;
  Ticket* waiting_ = nullptr;
};

}  // namespace cccl_c::cpu
