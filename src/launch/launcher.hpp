// One run's temporary storage and kernel launches.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>

#include "cuda/module.hpp"
#include "device/protocol.cuh"
#include "jit/image.hpp"
#include "model/call.hpp"

namespace cccl_c {

// Hands out aligned pieces of the caller's storage. With no storage, it only adds up.
class Arena {
 public:
  explicit Arena(void* storage = nullptr)
      : begin_(round_up(reinterpret_cast<uintptr_t>(storage))), end_(begin_) {}
  // Goes on in the call's further storage, once a piece does not fit its own.
  explicit Arena(const Call& call) : Arena(call.storage) {
    room_ = call.storage_room - (kAlignment - 1);
    more_ = call.more_storage;
  }

  template <class T>
  T* take(uint64_t count) {
    if (round_up(end_) - begin_ + count * sizeof(T) > room_) *this = Arena(more_);
    const uintptr_t piece = round_up(end_);
    end_ = piece + count * sizeof(T);
    return reinterpret_cast<T*>(piece);  // NOLINT(performance-no-int-to-ptr)
  }

  [[nodiscard]] void* end() { return take<char>(0); }
  [[nodiscard]] size_t bytes_needed() const { return round_up(end_) - begin_ + kAlignment - 1; }

  static constexpr uintptr_t kAlignment = 256;

 private:
  static uintptr_t round_up(uintptr_t address) { return (address + kAlignment - 1) & -kAlignment; }

  uintptr_t begin_;
  uintptr_t end_;
  size_t room_ = SIZE_MAX;
  void* more_ = nullptr;
};

// How many cells (device/handoff.cuh) carry `count` values of `size` bytes.
inline uint64_t cells_for(uint64_t size, uint64_t count) { return (size + 7) / 8 * count; }

// For a kernel of at most `tiles` tiles, whose totals have `size` bytes (device/look_back.cuh).
inline cccl_rt::LookBackCells take_look_back(Arena& arena, uint64_t size, uint64_t tiles,
                                             uint64_t room = cccl_rt::kLookBackRoom) {
  size = std::max(size, room);
  return {arena.take<cccl_rt::Cell>(cells_for(size, tiles)),
          arena.take<cccl_rt::Cell>(cells_for(size, tiles / cccl_rt::kLookBackGroup))};
}

class Launcher {
 public:
  Launcher(const Image& image, const cuda::Module& module, const cuda::Device& device,
           const Call& call, const cccl_rt::Run& run, bool capturing);

  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] const cuda::Device& device() const { return device_; }

  // Kernel parameters, as addresses of their bytes. A slot that the algorithm lacks gives zeros.
  [[nodiscard]] const void* op(Slot slot = 0) const;
  [[nodiscard]] const void* iterator(Slot slot) const;
  [[nodiscard]] const void* init() const;

  void zero(void* begin, void* end) const;
  // For memory that kernels stamp with the nonce. Only a graph, whose replays share one, clears it.
  void forget_stamps(void* begin, void* end);

  // Every kernel gets the Run, then `parameters`. Each after the first of a call must start with
  // follow_previous_kernel().
  void launch(size_t kernel, uint64_t blocks, uint32_t threads,
              std::initializer_list<const void*> parameters);
  // Launches a kernel with `args`, unless that is null, and then every operator, every iterator
  // and the initial value, in the description's order.
  void launch_with_all(uint64_t blocks, uint32_t threads, const void* args = nullptr,
                       size_t kernel = 0);

 private:
  void enqueue(size_t kernel, uint64_t blocks, uint32_t threads,
               std::span<const void* const> parameters);
  void clear_stamps();

  const Image& image_;
  const cuda::Module& module_;
  const cuda::Device& device_;
  const Call& call_;
  cccl_rt::Run run_;
  bool capturing_;
  bool has_launched_ = false;
  std::pair<char*, char*> stamps_{};  // to clear before the next launch
};

// An even number that no earlier run in any process is likely to have left in memory.
uint64_t fresh_nonce();

}  // namespace cccl_c
