#include "error/thread.hpp"

#include <cxxabi.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <functional>
#include <memory>
#include <span>

#include "error/object.hpp"

namespace cccl_c {

// glibc refuses a key that it never made, so the reserve also serves a process with no key left.
constinit pthread_key_t detail::thread_key = ~pthread_key_t{0};

namespace {

// For threads whose first call finds no memory. An owner is a kernel thread id, or 0.
constexpr size_t kReserveThreads = 1024;
constinit std::array<ThreadState, kReserveThreads> reserve{};
constinit std::array<std::atomic<long>, kReserveThreads> reserve_owners{};

void clear(ThreadState& state) {
  const ErrorObject unread(state.error);
  state = {};
}

void end_thread(void* data) {
  auto* const state = static_cast<ThreadState*>(data);
  // It stays for one more round, since other keys' destructors may still call the library.
  if (!std::exchange(state->is_ending, true) && pthread_setspecific(detail::thread_key, state) == 0)
    return;
  clear(*state);
  if (std::less()(state, reserve.data()) || std::less()(&reserve.back(), state)) {
    return std::free(state);
  }
  reserve_owners.at(state - reserve.data()) = 0;
}

// Before other constructors, which may use it.
[[gnu::constructor(101)]] void make_thread_key() {
  if (pthread_key_t key{}; pthread_key_create(&key, end_thread) == 0) detail::thread_key = key;
}

// Setting a key may take memory too. A thread that never managed to has left its state behind.
bool has_ended(long thread) {
  return syscall(SYS_tgkill, getpid(), thread, 0) != 0 && errno == ESRCH;
}

ThreadState* claim_reserve(long thread) {
  for (size_t i = 0; i < kReserveThreads; ++i) {
    long owner = reserve_owners.at(i);
    if (owner != 0 && (!has_ended(owner) || reserve.at(i).is_attached)) continue;
    if (!reserve_owners.at(i).compare_exchange_strong(owner, thread)) continue;
    clear(reserve.at(i));
    return &reserve.at(i);
  }
  return nullptr;
}

// Whether the library that keeps the record of exceptions has TLS that this thread still lacks.
bool runtime_lacks_tls() {
  const auto visit = [](dl_phdr_info* library, size_t, void*) -> int {
    const auto address = reinterpret_cast<uintptr_t>(&abi::__cxa_get_globals) - library->dlpi_addr;
    return library->dlpi_tls_modid != 0 && library->dlpi_tls_data == nullptr &&
           std::ranges::any_of(
               std::span(library->dlpi_phdr, library->dlpi_phnum),
               [&](const auto& part) { return address - part.p_vaddr < part.p_memsz; });
  };
  return dl_iterate_phdr(visit, nullptr) != 0;
}

}  // namespace

bool has_memory_for_tls() noexcept {
  void* volatile trial = std::malloc(size_t{16} << 10);
  const bool has_memory = trial != nullptr;
  std::free(trial);
  return has_memory;
}

bool detail::prepare_to_throw() noexcept {
  if (!has_memory_for_tls() && runtime_lacks_tls()) return false;
  [[maybe_unused]] const void* const volatile record = abi::__cxa_get_globals();
  return this_thread().can_throw = true;
}

ThreadState& detail::attach_thread_state() noexcept {
  const auto attach = [](ThreadState* state) {
    return state->is_attached = pthread_setspecific(thread_key, state) == 0;
  };
  const long thread = syscall(SYS_gettid);
  const auto* const own = std::find(reserve_owners.begin(), reserve_owners.end(), thread);
  ThreadState* state =
      own != reserve_owners.end() ? &reserve.at(own - reserve_owners.begin()) : nullptr;
  for (; state == nullptr; sched_yield()) {
    // Not operator new, whose nothrow form throws inside, which needs this state.
    if (auto* const made = static_cast<ThreadState*>(std::malloc(sizeof(ThreadState)))) {
      if (attach(std::construct_at(made))) return *made;
      std::free(made);
    }
    state = claim_reserve(thread);
  }
  attach(state);
  return *state;
}

}  // namespace cccl_c
