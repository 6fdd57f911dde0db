// What the fuzzers share.
#pragma once

#include <cccl/c/cccl.h>

#include <cstdio>
#include <cstdlib>

namespace cccl_test {

inline void demand(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\nlast error: %s\n", what, cccl_get_error());
  std::abort();
}

// Whether the call succeeded. A failure must be a known one, with its message.
inline bool succeeded(cccl_status_t status) {
  if (status == CCCL_SUCCESS) return true;
  demand(status != CCCL_ERROR_INTERNAL, "no input is an internal error");
  demand(cccl_get_status() == status && *cccl_get_error() != '\0', "a failure is explained");
  return false;
}

// Input is refused, or gets as far as needing one of these. The compilers have fuzzers of their
// own.
inline void hide_toolchain() {
  for (const char* tool : {"CCCL_C_CXX", "CCCL_C_NVRTC_LIBRARY", "CCCL_C_NVJITLINK_LIBRARY",
                           "CCCL_C_DRIVER_LIBRARY"}) {
    setenv(tool, "/nonexistent", 1);
  }
  setenv("CCCL_C_CACHE", "memory", 1);
}

}  // namespace cccl_test
