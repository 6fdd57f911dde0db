// For a library that is linked with its own copy of libstdc++. The caller's code still uses the
// system's, and exceptions pass between the two, so both must keep one record of them.
#pragma once

namespace cccl_c {

// Looks for the system's libstdc++ among the loaded libraries. Call it before running code that may
// have brought it in.
void find_system_runtime() noexcept;

}  // namespace cccl_c
