// All that the library keeps for each thread. None of it is thread_local: a library that needs
// static TLS cannot be loaded once that is used up, and glibc aborts if it has no memory for a
// thread's dynamic TLS.
#pragma once

#include <cccl/c/cancel.h>
#include <pthread.h>

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>

namespace cccl_c {

namespace jit {
class HeadersRead;
class TimeLimit;
}  // namespace jit

namespace cpu {
class Task;
class TileStack;
class Tracker;
}  // namespace cpu

// __cxa_eh_globals of the Itanium C++ ABI (section 2.2.2).
struct ExceptionGlobals {
  void* caught = nullptr;
  int uncaught = 0;
};

struct ThreadState {
  cccl_error_t* error = nullptr;           // owned
  const cccl_error_t* observed = nullptr;  // held aside while the observer runs

  // The caller's settings. The environment supplies those that are not set.
  cccl_cancel_callback_t cancel_callback{};
  std::optional<cccl_check_mode_t> check_mode;
  std::optional<uint32_t> build_timeout;

  // The innermost of each that is alive.
  const jit::TimeLimit* time_limit = nullptr;
  jit::HeadersRead* headers_read = nullptr;
  cpu::Task* task = nullptr;
  cpu::TileStack* tiles = nullptr;
  cpu::Tracker* tracker = nullptr;

  uint64_t id = 0;  // given on first use
  uint32_t skipped_checks = 0;
  const void* last_good_stream = nullptr;
  std::array<std::bitset<256>, 2> visited_devices{};  // by the legacy and the per-thread stream

  struct Stack {
    void* bottom = nullptr;
    size_t size = 0;
  };
  std::optional<Stack> stack;

  ExceptionGlobals own_exceptions;  // see support/static_runtime.hpp
  ExceptionGlobals* shared_exceptions = nullptr;

  bool can_throw = false;
  bool is_attached = false;  // to the pthread key, whose destructor frees it
  bool is_ending = false;
};

namespace detail {
extern constinit pthread_key_t thread_key;
ThreadState& attach_thread_state() noexcept;
bool prepare_to_throw() noexcept;
}  // namespace detail

// Works with no memory left, from atexit handlers, and from the destructors of an exiting thread.
inline ThreadState& this_thread() noexcept {
  void* const state = pthread_getspecific(detail::thread_key);
  return state != nullptr ? *static_cast<ThreadState*>(state) : detail::attach_thread_state();
}

bool has_memory_for_tls() noexcept;

// If libstdc++ came with a dlopen, a thread's first exception allocates its dynamic TLS. This does
// that in advance, and is false only if there is no memory for it.
inline bool can_throw() noexcept { return this_thread().can_throw || detail::prepare_to_throw(); }

}  // namespace cccl_c
