// Explains CUDA's own error codes. Names and descriptions come from the library that is loaded,
// so they match its version; only the advice is ours.
#pragma once

#include <string_view>

#include "error/error.hpp"

namespace cccl_c::cuda {

// `call` is the function that returned the code, or empty.
Error explain(cccl_native_domain_t domain, int code, std::string_view call);

}  // namespace cccl_c::cuda
