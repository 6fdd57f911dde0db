// Process-wide state that stays usable during exit and after fork.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace cccl_c {

// Holds a value that is never destroyed, so that calls from atexit handlers still find it.
template <class T>
union Immortal {
  constexpr Immortal() : value() {}
  Immortal(const Immortal&) = delete;
  Immortal& operator=(const Immortal&) = delete;
  ~Immortal() {}  // NOLINT(modernize-use-equals-default): must not destroy the member

  T* operator->() { return &value; }
  T& operator*() { return value; }

  T value;
};

// Fills an empty slot, and says whether it did. Threads that race each make a value, and the first
// stays. A lock here could be inherited by fork.
template <class T>
bool publish(std::atomic<const T*>& slot, std::unique_ptr<T> made) {
  const T* none = nullptr;
  return slot.compare_exchange_strong(none, made.get()) && made.release() != nullptr;
}

// A static mutex that fork waits for, so that a child never inherits it locked.
// Hold one at a time, and briefly.
class ProcessMutex {
 public:
  void lock() noexcept {
    if (!enlisted_.load(std::memory_order_acquire)) enlist();
    mutex_.lock();
  }
  void unlock() noexcept { mutex_.unlock(); }

 private:
  void enlist() noexcept;
  static void lock_all() noexcept;
  static void unlock_all() noexcept;

  static const int registered_;

  std::mutex mutex_;
  std::atomic<bool> enlisted_ = false;
  ProcessMutex* next_ = nullptr;
};

// While one lives, a fork waits, for a second at most. For calls into the dynamic loader, whose
// locks a child would inherit. Threads do not exclude each other. Do not nest.
class NoFork {
 public:
  NoFork() noexcept;
  NoFork(const NoFork&) = delete;
  NoFork& operator=(const NoFork&) = delete;
  ~NoFork();
};

// Whether `count` more threads can exist at once, for libraries that end the process if not.
bool can_start_threads(int count);

// How many forks lie between the process that loaded the library and this one.
unsigned fork_generation() noexcept;

}  // namespace cccl_c
