#include "model/host_memory.hpp"

#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "model/rules.hpp"
#include "support/thread_stack.hpp"

namespace cccl_c {
namespace {

constexpr uintptr_t kPage = 4096;

// Linux copies the signal set in before it rejects the operation, so this call changes nothing
// and fails in one of two ways. Sandboxes allow it, unlike process_vm_readv.
long try_read(uintptr_t address) {
  return syscall(SYS_rt_sigprocmask, -1, address & ~uintptr_t{7}, nullptr, sizeof(uint64_t));
}

// Has Linux add 0 to the word, atomically.
long try_write(uintptr_t address) {
  uint32_t unwatched = 0;
  return syscall(SYS_futex, &unwatched, FUTEX_WAKE_OP_PRIVATE, 0, nullptr, address & ~uintptr_t{3},
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x7A5));
}

using TryAccess = long (*)(uintptr_t);

bool page_allows(TryAccess access, uintptr_t address) {
  if (address < kPage) return false;
  const int callers_errno = errno;
  // Small arguments usually live on the stack, and then need no system call.
  const bool faults =
      !is_in_live_frame(reinterpret_cast<void*>(address)) && access(address) < 0 && errno == EFAULT;
  errno = callers_errno;
  return !faults;
}

bool ends_allow(TryAccess access, const void* address, size_t size) {
  const auto first = reinterpret_cast<uintptr_t>(address);
  const uintptr_t last = first + size - 1;
  return last >= first && page_allows(access, first) &&
         (last / kPage == first / kPage || page_allows(access, last));
}

size_t allowed_bytes(TryAccess access, const void* address, size_t size) {
  const auto first = reinterpret_cast<uintptr_t>(address);
  uintptr_t end = first;
  while (end - first < size && page_allows(access, end)) end = (end / kPage + 1) * kPage;
  return end - first;
}

}  // namespace

bool host_can_read(const void* address, size_t size) noexcept {
  return ends_allow(try_read, address, size);
}

bool host_can_write(const void* address, size_t size) noexcept {
  return ends_allow(try_write, address, size);
}

size_t host_readable_bytes(const void* address, size_t size) noexcept {
  return allowed_bytes(try_read, address, size);
}

size_t host_writable_bytes(const void* address, size_t size) noexcept {
  return allowed_bytes(try_write, address, size);
}

void check_host_bytes(const void* address, size_t size, std::string_view argument) {
  if (!host_can_read(address, size)) {
    throw invalid(argument, "({}) is not {}host memory", address,
                  size == 1 ? "" : fmt::format("{} bytes of ", size))
        .hint("it is read on the CPU: pass host memory, not device memory or a freed pointer");
  }
}

}  // namespace cccl_c
