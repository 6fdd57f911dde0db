// Replaces operator new for the whole process. A block's last byte says whether it is counted.
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "faults/fault.hpp"

namespace cccl_test {
namespace {

std::atomic<int64_t> held = 0;

bool& is_counted(void* block) { return static_cast<bool*>(block)[malloc_usable_size(block) - 1]; }

void* try_take(size_t size, std::align_val_t alignment = {}) noexcept {
  Fault* fault = InForce::current;
  void* block = nullptr;
  if ((fault != nullptr && fault->strikes(Domain::allocation, "operator new")) || size + 1 == 0 ||
      posix_memalign(&block, std::max<size_t>(static_cast<size_t>(alignment), 16), size + 1) != 0) {
    return nullptr;
  }
  is_counted(block) = fault != nullptr;
  if (fault != nullptr) ++held;
  return block;
}

void* take(size_t size, std::align_val_t alignment = {}) {
  if (void* block = try_take(size, alignment)) return block;
  throw std::bad_alloc();
}

void release(void* block) noexcept {
  if (block != nullptr && is_counted(block)) --held;
  std::free(block);
}

}  // namespace

int64_t held_blocks() { return held; }

}  // namespace cccl_test

using cccl_test::release, cccl_test::take, cccl_test::try_take;
using std::align_val_t, std::nothrow_t;

// Every form, since a sanitizer's do not forward to one another.
#define REPLACE(NEW, DELETE)                                                            \
  void* operator NEW(size_t size) { return take(size); }                                \
  void* operator NEW(size_t size, align_val_t to) { return take(size, to); }            \
  void* operator NEW(size_t size, const nothrow_t&) noexcept { return try_take(size); } \
  void* operator NEW(size_t size, align_val_t to, const nothrow_t&) noexcept {          \
    return try_take(size, to);                                                          \
  }                                                                                     \
  void operator DELETE(void* block) noexcept { release(block); }                        \
  void operator DELETE(void* block, size_t) noexcept { release(block); }                \
  void operator DELETE(void* block, align_val_t) noexcept { release(block); }           \
  void operator DELETE(void* block, size_t, align_val_t) noexcept { release(block); }
REPLACE(new, delete)
REPLACE(new[], delete[])
