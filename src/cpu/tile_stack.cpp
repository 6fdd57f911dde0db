#include "cpu/tile_stack.hpp"

#include <iterator>

#include "cpu/code.hpp"
#include "error/process.hpp"
#include "error/thread.hpp"

// These are null without AddressSanitizer.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_poison_memory_region(
    const volatile void*, size_t);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_unpoison_memory_region(
    const volatile void*, size_t);
// NOLINTEND(bugprone-reserved-identifier)

namespace cccl_c::cpu {
namespace {

// Never freed, so there are as many as there have been runs at one time.
constinit ProcessMutex spares_mutex;
constinit TileStack::Memory* first_spare = nullptr;

TileStack::Memory& spare_or_new() {
  std::unique_lock lock(spares_mutex);
  if (first_spare != nullptr) return *std::exchange(first_spare, first_spare->next_spare);
  lock.unlock();
  return *new TileStack::Memory;
}

}  // namespace

TileStack::TileStack() : TileStack(spare_or_new()) { keeps_spare_ = true; }

TileStack::TileStack(Memory& memory) noexcept
    : memory_(memory), top_(memory.bytes), outer_(std::exchange(this_thread().tiles, this)) {}

TileStack::~TileStack() {
  this_thread().tiles = outer_;
  if (!keeps_spare_) return;
  const std::lock_guard lock(spares_mutex);
  memory_.next_spare = std::exchange(first_spare, &memory_);
}

TileFrame::TileFrame() noexcept
    : stack_(this_thread().tiles), mark_(stack_ != nullptr ? stack_->top_ : nullptr) {}

TileFrame::~TileFrame() {
  if (stack_ == nullptr) return;
  if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(mark_, stack_->top_ - mark_);
  stack_->top_ = mark_;
}

void* TileFrame::take(size_t bytes) {
  const size_t with_gap = padded(bytes + 1);  // in which the sanitizer sees an overrun
  if (stack_ == nullptr ||
      std::cmp_less(std::end(stack_->memory_.bytes) - stack_->top_, with_gap)) {
    throw Error(CCCL_ERROR_INTERNAL, "there is no room for a tile of {} bytes", bytes)
        .hint("please report it");
  }
  std::byte* const tile = std::exchange(stack_->top_, stack_->top_ + with_gap);
  if (__asan_poison_memory_region) __asan_poison_memory_region(tile + bytes, with_gap - bytes);
  return tile;
}

}  // namespace cccl_c::cpu
