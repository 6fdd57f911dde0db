// Turns the report of a failed run into an error, alike for both targets.
#pragma once

#include <span>
#include <string>

#include "device/report.cuh"
#include "error/error.hpp"
#include "model/call.hpp"
#include "model/spec.hpp"

namespace cccl_c {

// A function of the caller's from which a throw or an assert can be reached.
struct Thrower {
  std::string label;  // Function::label()
  std::string file;   // of a site that it reaches; a function stands once for each site
  uint32_t line = 0;  // 0, with no file, for what has no place in the caller's source
};

// Whether both are the same pointer, or iterators with the same state.
bool is_same_place(const Spec& spec, const Call& call, Slot first, Slot second);

// What a failure of this call would leave behind.
FailureState failure_state(const Spec& spec, const Call& call);

// Whether the data alone can fail this call: by a divisor, an offset or too small an output.
bool can_fail_on_data(const Spec& spec, const Call& call);

// Each number takes the place of the next "{}", or else follows the message.
std::string message_of(const cccl_rt::Report& report);

Error run_failure(const cccl_rt::Report& report, const Spec& spec,
                  std::span<const Thrower> throwers, FailureState state, bool on_host) noexcept;
// On the CPU, as the code is loaded.
Error initialiser_failure(const cccl_rt::Report& report, const Spec& spec);

}  // namespace cccl_c
