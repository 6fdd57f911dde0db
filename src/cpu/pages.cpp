#include "cpu/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "model/host_memory.hpp"

namespace cccl_c::cpu {
namespace {

// MADV_POPULATE_READ and MADV_POPULATE_WRITE, which older headers lack.
constexpr int kPopulateRead = 22;
constexpr int kPopulateWrite = 23;

// From Linux 5.14 on, one call can vouch for a whole range. Gives the bytes to the end of its last
// page, or 0.
uint64_t populate(const void* address, uint64_t size, int advice) {
  const uintptr_t page = getpagesize();
  const uintptr_t first = reinterpret_cast<uintptr_t>(address) & -page;
  const uintptr_t end = (reinterpret_cast<uintptr_t>(address) + size + page - 1) & -page;
  const int callers_errno = errno;
  const bool is_whole = madvise(reinterpret_cast<void*>(first), end - first, advice) == 0;
  errno = callers_errno;
  return is_whole ? end - reinterpret_cast<uintptr_t>(address) : 0;
}

}  // namespace

// An emulator may accept any advice, so these try the ends too.
uint64_t readable_bytes(const void* address, uint64_t size) {
  const uint64_t whole = host_can_read(address, size) ? populate(address, size, kPopulateRead) : 0;
  return whole != 0 ? whole : host_readable_bytes(address, size);
}

uint64_t writable_bytes(const void* address, uint64_t size) {
  const uint64_t whole =
      host_can_write(address, size) ? populate(address, size, kPopulateWrite) : 0;
  return whole != 0 ? whole : host_writable_bytes(address, size);
}

}  // namespace cccl_c::cpu
