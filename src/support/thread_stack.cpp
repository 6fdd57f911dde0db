#include "support/thread_stack.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdint>

#include "error/thread.hpp"

namespace cccl_c {
namespace {

// With no limit, the main thread's stack is said to reach down to the heap, which later grows.
constexpr size_t kMostTrustedBytes = size_t{256} << 20;

ThreadState::Stack ask_for_stack() {
  ThreadState::Stack stack;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return stack;
  pthread_attr_getstack(&attributes, &stack.bottom, &stack.size);
  pthread_attr_destroy(&attributes);
  return stack;
}

// From the stack's lowest address, or SIZE_MAX for one outside it.
size_t height_in_stack(const void* address) {
  std::optional<ThreadState::Stack>& stack = this_thread().stack;
  if (!stack) stack = ask_for_stack();
  const auto [bottom, size] = *stack;
  const size_t trusted = std::min(size, kMostTrustedBytes);
  const size_t height =
      reinterpret_cast<uintptr_t>(address) - (reinterpret_cast<uintptr_t>(bottom) + size - trusted);
  return height < trusted ? height : SIZE_MAX;
}

}  // namespace

size_t stack_left() noexcept {
  const size_t height = height_in_stack(__builtin_frame_address(0));
  return height != SIZE_MAX ? height : 0;
}

bool is_in_live_frame(const void* address) noexcept {
  const void* const here = __builtin_frame_address(0);
  // The first test spares heap addresses the question to the system, which may read /proc.
  return reinterpret_cast<uintptr_t>(address) >= reinterpret_cast<uintptr_t>(here) &&
         height_in_stack(address) != SIZE_MAX && height_in_stack(here) != SIZE_MAX;
}

}  // namespace cccl_c
