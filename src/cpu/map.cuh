// Applies an operator to each position of some arrays.
#pragma once

#include "cpu/steps.cuh"
#include "device/values.cuh"

namespace cccl_rt::host {

// Result is void for a visitor. Second is given for two operands.
template <class Op, class Result, class First, class... Second>
void serial_map(const void* state, void* first, [[maybe_unused]] const void* second, void* results,
                u64 count) {
  auto op = from_state<Op>(state);
  const Cursor<Op::can_fail> cursor;
  for (u64 i = 0; i < count; ++i) {
    cursor.move_to(i);
    First& element = static_cast<First*>(first)[i];
    if constexpr (same<Result, void>) {
      op(&element);
    } else {
      static_cast<Result*>(results)[i] = op(element, static_cast<const Second*>(second)[i]...);
    }
  }
}

}  // namespace cccl_rt::host
