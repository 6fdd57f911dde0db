#include "error/process.hpp"

#include <pthread.h>

namespace cccl_c {
namespace {

constinit std::mutex list_mutex;
constinit ProcessMutex* list = nullptr;
constinit unsigned generation = 0;

[[gnu::constructor]] void count_forks() {
  pthread_atfork(nullptr, nullptr, [] { ++generation; });
}

}  // namespace

void ProcessMutex::enlist() noexcept {
  [[maybe_unused]] static const int registered = pthread_atfork(lock_all, unlock_all, unlock_all);
  const std::lock_guard lock(list_mutex);
  if (enlisted_) return;
  next_ = list;
  list = this;
  enlisted_ = true;
}

void ProcessMutex::lock_all() noexcept {
  list_mutex.lock();
  for (ProcessMutex* entry = list; entry != nullptr; entry = entry->next_) entry->mutex_.lock();
}

void ProcessMutex::unlock_all() noexcept {
  for (ProcessMutex* entry = list; entry != nullptr; entry = entry->next_) entry->mutex_.unlock();
  list_mutex.unlock();
}

unsigned fork_generation() noexcept { return generation; }

}  // namespace cccl_c
