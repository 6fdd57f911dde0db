// Whether a call can fail on its data, and what a failure leaves behind.
#pragma once

#include <string>

#include "model/call.hpp"
#include "model/spec.hpp"

namespace cccl_c {

// Whether both are the same pointer, or iterators with the same state.
bool is_same_place(const Spec& spec, const Call& call, Slot first, Slot second);

FailureState failure_state(const Spec& spec, const Call& call);
// For a hint.
std::string describe(FailureState state, bool on_host);

// Whether the data alone can fail this call: by a divisor, an offset or too small an output.
bool can_fail_on_data(const Spec& spec, const Call& call);

}  // namespace cccl_c
