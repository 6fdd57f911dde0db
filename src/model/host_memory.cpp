#include "model/host_memory.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "model/rules.hpp"

namespace cccl_c {
namespace {

constexpr uintptr_t kPage = 4096;

bool page_is_readable(uintptr_t address) {
  if (address < kPage) return false;
  // Small arguments usually live on the stack, just above this frame.
  if (address - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < kPage) return true;
  // Linux copies the signal set in before it rejects the operation, so this call changes nothing
  // and fails in one of two ways. Sandboxes allow it, unlike process_vm_readv.
  const int callers_errno = errno;
  syscall(SYS_rt_sigprocmask, -1, address & ~uintptr_t{7}, nullptr, sizeof(uint64_t));
  return std::exchange(errno, callers_errno) != EFAULT;
}

}  // namespace

bool host_can_read(const void* address) noexcept {
  return page_is_readable(reinterpret_cast<uintptr_t>(address));
}

bool host_can_read(const void* address, size_t size) noexcept {
  const auto first = reinterpret_cast<uintptr_t>(address);
  const uintptr_t last = first + size - 1;
  return last >= first && page_is_readable(first) &&
         (last / kPage == first / kPage || page_is_readable(last));
}

void check_host_bytes(const void* address, size_t size, std::string_view argument) {
  if (!host_can_read(address, size)) {
    throw invalid(argument, "({}) is not {} bytes of host memory", address, size)
        .hint("it is read on the CPU: pass host memory, not device memory or a freed pointer");
  }
}

}  // namespace cccl_c
