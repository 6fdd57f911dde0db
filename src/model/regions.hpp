// The memory that a run will touch, and how its parts may lie to each other.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "model/call.hpp"
#include "model/spec.hpp"

namespace cccl_c {

struct Region {
  const char* argument = "";
  const void* data = nullptr;
  uint64_t count = 0;
  const Type* type = nullptr;  // null for plain bytes
  bool written = false;
  // Only the run knows how far it goes. This is then its first byte, as it may have no room at all.
  bool is_open = false;
  Slot slot = kNoSlot;  // kInit for a future initial value
  Slot in_place_with = kNoSlot;

  [[nodiscard]] uint64_t bytes() const {
    return type != nullptr && !is_open ? count * type->size : count;
  }
  [[nodiscard]] uintptr_t begin() const { return reinterpret_cast<uintptr_t>(data); }
};

class Regions {
 public:
  // Refuses elements at a null or misaligned address.
  void add(const Region& region);
  // The memory behind one of the call's pointers.
  void add(const Spec& spec, const Call& call, Slot slot, const char* argument);

  [[nodiscard]] std::span<const Region> all() const { return {all_.data(), size_}; }

  // check(region, wanted) refuses unusable memory, and gives how many of `wanted` bytes may be used
  // there. That lowers the call's limit for an open region, and so does the next region if this one
  // is written.
  template <class Check>
  void check_memory(const Region& region, Call& call, Check check) const {
    if (!region.is_open) return static_cast<void>(check(region, 0));
    const uint64_t size = region.type->size;
    uint64_t& limit = call.limits.at(region.slot);
    const uint64_t gap = region.written ? gap_after(region) : UINT64_MAX;
    limit = check(region, std::min(limit * size, gap)) / size;
  }

  void check_overlaps() const;

 private:
  // The bytes from the start of `region` to that of the next one.
  [[nodiscard]] uint64_t gap_after(const Region& region) const;

  std::array<Region, kMostIterators + 2> all_;  // with an initial value and temporary storage
  size_t size_ = 0;
};

}  // namespace cccl_c
