// From a failed compilation or link to an error that names the causes.
#pragma once

#include "jit/source/source.hpp"
#include "jit/toolchain/nvrtc.hpp"

namespace cccl_c::jit {

// `compiler` is its path.
Error explain_compilation(const Source& source, const Outcome& outcome, std::string_view compiler);

}  // namespace cccl_c::jit
