// Turns the report of a failed run into an error, alike for both targets.
#pragma once

#include <span>
#include <string>

#include "device/debug/args.cuh"
#include "error/error.hpp"
#include "model/failure_state.hpp"

namespace cccl_c {

// A function of the caller's from which a throw or an assert can be reached.
struct Thrower {
  std::string label;  // Function::label()
  std::string file;   // of a site that it reaches; a function stands once for each site
  uint32_t line = 0;  // 0, with no file, for what has no place in the caller's source
};

struct RunFailure {
  cccl_rt::Report report;
  FailureState state = FailureState::output_incomplete;
  std::optional<size_t> blamed_operand;  // that is the element of the report's place
  bool passes_in_sequence = false;       // a loop from the first element gets past that place
};

// One for each of Spec::functions(), or none if debug mode could not learn them.
using DebugFacts = std::vector<cccl_rt::FunctionFacts>;
// Null if it is not known.
const cccl_rt::Pointee* pointee_of(const DebugFacts* facts, const Spec& spec,
                                   const Function* function, size_t operand);

// Each number takes the place of the next "{}", or else follows the message.
std::string message_of(const cccl_rt::Report& report);

// `debug` is null outside debug mode.
Error run_failure(const RunFailure& failure, const Spec& spec, std::span<const Thrower> throwers,
                  bool on_host, const DebugFacts* debug = nullptr) noexcept;
// On the CPU, as the code is loaded.
Error initialiser_failure(const cccl_rt::Report& report, const Spec& spec);

}  // namespace cccl_c
