// Which passes debug mode makes over an algorithm's inputs (device/debug/inspections.cuh).
#pragma once

#include <vector>

#include "device/debug/args.cuh"
#include "model/spec.hpp"

namespace cccl_c {

struct Inspection {
  cccl_rt::Inspection kind;
  Slot op = kNoSlot;
  Slot iterator = kNoSlot;  // with no `op`, the second of two neighbours
};

// Each kind stands at most once.
std::vector<Inspection> inspections_of(const Spec& spec);
const char* kernel_of(const Inspection& inspection);

// Whether a function in this role is called once for an element.
inline bool may_have_effects(Role role) {
  return role == Role::unary || role == Role::binary || role == Role::predicate ||
         role == Role::visitor;
}

}  // namespace cccl_c
