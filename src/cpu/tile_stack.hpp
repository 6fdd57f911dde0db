// A second stack, for tiles and other large locals. They cannot go on the caller's: a coroutine's
// stack may be small, and still lie within the bounds that the system gives for the thread.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "model/limits.hpp"

namespace cccl_c::cpu {

// This thread's, for as long as it lives.
class TileStack {
 public:
  struct alignas(limits::kAlignment) Memory {
    std::byte bytes[256 << 10];
    Memory* next_spare;
  };

  // With memory that an earlier run has left, or else new.
  TileStack();
  explicit TileStack(Memory& memory) noexcept;
  TileStack(const TileStack&) = delete;
  TileStack& operator=(const TileStack&) = delete;
  ~TileStack();

 private:
  friend class TileFrame;

  Memory& memory_;
  std::byte* top_;
  TileStack* outer_;  // an operator may call the library
  bool keeps_spare_ = false;
};

// Holds objects on the thread's TileStack until it ends, or an enclosing frame does after a jump.
class TileFrame {
 public:
  TileFrame() noexcept;
  TileFrame(const TileFrame&) = delete;
  TileFrame& operator=(const TileFrame&) = delete;
  ~TileFrame();

  // With no arguments, it is as uninitialised as a local.
  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= limits::kAlignment);
    if constexpr (sizeof...(Arguments) == 0) {
      return *new (take(sizeof(T))) T;
    } else {
      return *new (take(sizeof(T))) T(std::forward<Arguments>(arguments)...);
    }
  }

 private:
  [[gnu::malloc, gnu::returns_nonnull]] void* take(size_t bytes);

  TileStack* stack_;  // null outside a run
  std::byte* mark_;
};

}  // namespace cccl_c::cpu
