// What debug mode's build knows of each of the caller's functions (device/debug/calls.cuh).
#pragma once

#include <optional>

#include "jit/probe/throwers.hpp"

namespace cccl_c::jit {

struct DebugText {
  std::string declarations;  // before cccl_rt::UserI
  std::string members;       // of that struct
  std::string definitions;   // after the caller's source
};

// One for each function, or none if the build is not debug mode's.
std::vector<DebugText> debug_texts(const Source& source, const Findings& found);

std::optional<Diagnostic> find_definition(const Source& source, const Function& function);

}  // namespace cccl_c::jit
