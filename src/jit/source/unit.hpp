// Assembles the one text that is compiled: our code, the caller's, and the calls between them.
#pragma once

#include "jit/probe/throwers.hpp"
#include "jit/source/source.hpp"

namespace cccl_c::jit {

// File names in the compiler's log for what is not the caller's.
inline constexpr std::string_view kKernelsFile = "<kernels>";
inline constexpr std::string_view kPreludeFile = "<prelude>";
// Line I + 1 of this one calls function I of Spec::functions().
inline constexpr std::string_view kCallsFile = "<calls>";

// What the kernels do about failures. On the CPU it is always `throws`, which costs nothing there.
enum class Checks : uint8_t {
  none,     // a throw is a trap, which shows in the PTX if the optimiser cannot remove it
  throws,   // the body defines cccl_rt::fail
  guarded,  // and jit/probe/guards.hpp is to add its calls
};

std::string kernel_unit(const Source& source, std::string_view body, Checks checks,
                        const Findings& found);

// In place of the kernels, it has one entry for each of the caller's functions.
std::string probe_unit(const Source& source);
std::string probe_entry(size_t function);

// Whether the function's code is LTO-IR, or still to come.
inline bool is_linked(const Function& function) { return function.code_type == CCCL_OP_LTOIR; }

}  // namespace cccl_c::jit
