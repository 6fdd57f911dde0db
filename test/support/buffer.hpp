// Memory on a target, with guard bytes on both sides.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "support/target.hpp"

namespace cccl_test {

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

template <class T>
ByteView bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T)};
}

class Buffer {
 public:
  static constexpr uint8_t kFill = 0xA4;

  // The data starts `offset` bytes past a multiple of 256.
  Buffer(Target target, size_t size, size_t offset = 0, uint8_t fill = kFill);
  Buffer(Target target, ByteView contents, size_t offset = 0);

  [[nodiscard]] uint8_t* data() const { return memory_.get() + start_; }
  [[nodiscard]] size_t size() const { return size_; }

  // Has finished when it returns, so that any stream may follow.
  void write(ByteView contents, size_t at = 0) const;

  // These throw if a guard byte has changed. They wait for the default stream only.
  void check_guards() const;
  [[nodiscard]] Bytes read() const;
  [[nodiscard]] bool untouched() const { return read() == Bytes(size_, fill_); }

  // A part, for buffers that are too large to read whole. Does not look at the guards.
  void read(void* into, size_t at, size_t size) const;

  template <class T>
  [[nodiscard]] std::vector<T> read_as() const {
    check_guards();
    std::vector<T> values(size_ / sizeof(T));
    read(values.data(), 0, values.size() * sizeof(T));
    return values;
  }

 private:
  struct Free {
    Target target;
    void operator()(uint8_t* memory) const;
  };

  void copy(void* to, const void* from, size_t size) const;

  Target target_;
  size_t start_;
  size_t size_;
  uint8_t fill_;
  std::unique_ptr<uint8_t, Free> memory_;
};

}  // namespace cccl_test
