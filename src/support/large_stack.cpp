#include "support/large_stack.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <new>

#include "support/cancellation.hpp"
#include "support/resource_limits.hpp"

// AddressSanitizer must be told of each switch. These are null without it.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(
    void**, const void*, size_t);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(
    void*, const void**, size_t*);
// NOLINTEND(bugprone-reserved-identifier)

namespace cccl_c {
namespace {

constexpr size_t kMiB = size_t{1} << 20;
constexpr size_t kGuardBytes = kMiB;

struct Call {
  const std::function<void()>& body;
  std::exception_ptr failure;
};

constinit std::atomic<uintptr_t> latest_guard = 0;

// Not instrumented, since the sanitizer's record of this frame ends before the function does.
[[gnu::no_sanitize_address]] void enter(Call& call) {
  const void* bottom = nullptr;
  size_t size = 0;
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(nullptr, &bottom, &size);
  try {
    call.body();
  } catch (...) {
    call.failure = std::current_exception();
  }
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(nullptr, bottom, size);
}

// Not swapcontext, for which AddressSanitizer prints a warning.
[[gnu::noinline]] void switch_to(char* stack, size_t size, Call& call) {
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack, .ss_size = size};
  callee.uc_link = &caller;
  // On 64-bit processors, glibc passes whole pointers.
  makecontext(&callee, reinterpret_cast<void (*)()>(enter), 1, &call);
  volatile bool has_returned = false;
  void* frames = nullptr;
  getcontext(&caller);
  if (!has_returned) {
    has_returned = true;
    if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(&frames, stack, size);
    setcontext(&callee);
  }
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
}

}  // namespace

void on_large_stack(const std::function<void()>& body) {
  const size_t size = std::clamp<size_t>(memory_limit() / 32 / kMiB, 8, 256) * kMiB;
  auto* const guard =
      static_cast<char*>(mmap(nullptr, kGuardBytes + size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0));
  if (guard == MAP_FAILED) throw std::bad_alloc();
  mprotect(guard, kGuardBytes, PROT_NONE);
  latest_guard = reinterpret_cast<uintptr_t>(guard);

  Call call{body};
  {
    const Uncancellable uncancellable;
    switch_to(guard + kGuardBytes, size, call);
  }
  munmap(guard, kGuardBytes + size);
  if (call.failure) std::rethrow_exception(call.failure);
}

bool overflows_large_stack(const void* address) noexcept {
  return reinterpret_cast<uintptr_t>(address) - latest_guard < kGuardBytes;
}

}  // namespace cccl_c
