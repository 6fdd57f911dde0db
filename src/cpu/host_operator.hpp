// The steps of an operator that the caller has compiled itself. They group operands as the steps
// of source do, so both give the same bits.
#pragma once

#include "cpu/code.hpp"

namespace cccl_c::cpu {

// What these steps take in place of the operator's state.
struct HostOperator {
  // Copies `state`, which may be unaligned.
  HostOperator(const Spec& spec, Slot slot, const HostFunction& function, const void* state);
  HostOperator(const HostOperator&) = delete;
  HostOperator& operator=(const HostOperator&) = delete;

  const HostFunction& function;
  void* state = nullptr;
  Role role;
  Type operand;
  uint64_t second_size = 0;  // these are 0 for what it lacks
  uint64_t result_size = 0;
  uint64_t item_size = 0;  // of what moves with a comparator's keys
  Buffer<limits::kStateBytes> bytes;
};

// Fills in those that suit the operator in `slot`.
void add_host_steps(const Spec& spec, Slot slot, rt::Steps& steps);

// The second column of an algorithm that orders its input: what moves with the keys.
Type item_type(const Spec& spec, Slot keys);

}  // namespace cccl_c::cpu
