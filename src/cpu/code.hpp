// What the CPU algorithms are written with: once for all types, over a table of serial steps. How a
// job is cut up depends only on its size and types, so results never depend on threads or timing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

#include "cpu/builtins.hpp"
#include "cpu/host_function.hpp"
#include "cpu/place.hpp"
#include "cpu/tile_stack.hpp"
#include "model/call.hpp"
#include "model/failure.hpp"
#include "model/limits.hpp"

namespace cccl_c::cpu {

// A loaded build.
struct Code {
  const Spec& spec;
  std::span<const Thrower> throwers;
  rt::Steps steps{};
  // By slot, those that are called from here and not from compiled steps.
  std::array<std::optional<HostIterator>, kMostIterators> host_iterators;
};

// Room for elements of any type. One that is larger than a Value belongs in a TileFrame.
template <size_t bytes>
struct alignas(limits::kAlignment) Buffer {
  std::byte data[bytes];
};
using Value = Buffer<limits::kElementBytes>;

inline std::byte* element(void* array, uint64_t index, uint64_t size) {
  return static_cast<std::byte*>(array) + index * size;
}

constexpr uint64_t padded(uint64_t bytes) {
  return cccl_rt::ceil_div<uint64_t>(bytes, limits::kAlignment) * limits::kAlignment;
}

// Skips fewer than limits::kAlignment bytes.
inline std::byte* aligned(void* storage) {
  const auto address = reinterpret_cast<uintptr_t>(storage);
  return static_cast<std::byte*>(storage) + (padded(address) - address);
}

// Calls `visit` with a size: as a constant if it is a common one, so that each copy is one move.
template <class Visit>
void with_size(uint64_t size, Visit visit) {
  switch (size) {
    case 1: return visit(std::integral_constant<uint64_t, 1>{});
    case 2: return visit(std::integral_constant<uint64_t, 2>{});
    case 4: return visit(std::integral_constant<uint64_t, 4>{});
    case 8: return visit(std::integral_constant<uint64_t, 8>{});
    case 16: return visit(std::integral_constant<uint64_t, 16>{});
    default: return visit(size);
  }
}

CCCL_RT_INLINE void copy_element(void* to, const void* from, uint64_t size) {
  if (size == 4) return static_cast<void>(std::memcpy(to, from, 4));
  if (size == 8) return static_cast<void>(std::memcpy(to, from, 8));
  std::memcpy(to, from, size);
}

// to[i] = from[positions[i]], for elements of any size.
template <class Position>
void gather(const void* from, std::span<const Position> positions, uint64_t any_size, void* to) {
  with_size(any_size, [=](auto size) {
    const uint64_t count = positions.size();
#pragma GCC unroll 4
    for (uint64_t i = 0; i < count; ++i) {
      std::memcpy(element(to, i, size), static_cast<const std::byte*>(from) + positions[i] * size,
                  size);
    }
  });
}

// Positions 0 to n - 1 in parts of `length`, the last of which may be shorter.
struct Parts {
  uint64_t n;
  uint64_t length;

  [[nodiscard]] uint64_t count() const { return cccl_rt::ceil_div(n, length); }
  [[nodiscard]] uint64_t begin(uint64_t part) const { return part * length; }
  [[nodiscard]] uint64_t size(uint64_t part) const { return std::min(length, n - begin(part)); }
  [[nodiscard]] uint64_t end(uint64_t part) const { return begin(part) + size(part); }
};

// An input or output of the caller's, seen as elements of the type that the algorithm works on.
class Port {
 public:
  Port(const Code& code, const Call& call, Slot slot)
      : address_(call.iterators.at(slot)),
        transfer_(code.steps.transfers[slot]),
        host_(code.host_iterators.at(slot)),
        slot_(slot),
        size_(code.spec.working_type(slot).size),
        is_array_(is_array_of(code.spec.iterators[slot], code.spec.working_type(slot))) {}

  [[nodiscard]] uint64_t element_size() const { return size_; }

  static bool is_array_of(const Iterator& iterator, const Type& type) {
    return !iterator.custom && iterator.value.same_bytes_as(type) &&
           iterator.value.alignment >= type.alignment;
  }

  // The element's own memory if it can be worked on as it is, or else `otherwise`.
  [[nodiscard]] std::byte* array_or(uint64_t index, std::byte* otherwise) const {
    return is_array_ ? element(address_, index, size_) : otherwise;
  }

  void read(uint64_t index, uint64_t count, void* to) const {
    if (host_) return on_host(*host_, index, count, to);
    if (transfer_ != nullptr)
      return on_elements(slot_, index, count, [&] { transfer_(address_, index, to, 0, count); });
    std::memcpy(to, element(address_, index, size_), count * size_);
  }

  void write(uint64_t index, uint64_t count, void* from) const {
    if (host_) return on_host(*host_, index, count, from);
    if (transfer_ != nullptr)
      return on_elements(slot_, index, count, [&] { transfer_(from, 0, address_, index, count); });
    std::byte* to = element(address_, index, size_);
    if (to != from) std::memcpy(to, from, count * size_);
  }

  // The elements as an array, copied to `buffer` only if they are not one already.
  std::byte* view(uint64_t index, uint64_t count, std::byte* buffer) const {
    if (!is_array_) read(index, count, buffer);
    return array_or(index, buffer);
  }

 private:
  void on_host(const HostIterator& iterator, uint64_t index, uint64_t count, void* array) const {
    on_elements(slot_, index, count, [&] { iterator.transfer(address_, index, count, array); });
  }

  void* address_;
  rt::Transfer transfer_;  // null: the bytes need no change
  const std::optional<HostIterator>& host_;
  Slot slot_;
  uint64_t size_;
  bool is_array_;
};

// Some of a port's elements, as an array of rows. Row i is the `width` elements from position
// first + i * stride. The functions are those of a Port.
struct Rows {
  const Port& port;
  uint64_t first = 0;
  uint64_t width = 1;
  uint64_t stride = width;

  static Rows of(const Port& port, const Segment& segment) {
    return {port, segment.begin, segment.width, segment.stride};
  }

  [[nodiscard]] std::byte* array_or(uint64_t row, std::byte* otherwise) const {
    return width == stride ? port.array_or(first + row * stride, otherwise) : otherwise;
  }

  void write(uint64_t row, uint64_t count, void* from) const {
    if (width == stride) return port.write(first + row * stride, count * width, from);
    for (uint64_t i = 0; i < count; ++i) {
      port.write(first + (row + i) * stride, width, element(from, i * width, port.element_size()));
    }
  }

  std::byte* view(uint64_t row, uint64_t count, std::byte* buffer) const {
    if (width == stride) return port.view(first + row * stride, count * width, buffer);
    for (uint64_t i = 0; i < count; ++i) {
      port.read(first + (row + i) * stride, width, element(buffer, i * width, port.element_size()));
    }
    return buffer;
  }
};

}  // namespace cccl_c::cpu
