// Moves elements between the caller's iterators and plain arrays.
#pragma once

#include "cpu/steps.cuh"
#include "device/iterators.cuh"

namespace cccl_rt::host {

template <class Iterator>
CCCL_RT_INLINE Iterator iterator_at(void* address) {
  if constexpr (Iterator::is_pointer) {
    return {static_cast<typename Iterator::Value*>(address)};
  } else {
    return from_state<Iterator>(address);
  }
}

template <class From, class To>
void transfer(void* from, u64 from_index, void* to, u64 to_index, u64 count) {
  const auto source = iterator_at<From>(from);
  const auto target = iterator_at<To>(to);
  const Cursor<From::can_fail || To::can_fail> cursor;
  for (u64 i = 0; i < count; ++i) {
    cursor.move_to(i);
    store(target, to_index + i, source.read(from_index + i));
  }
}

}  // namespace cccl_rt::host
