// The NVIDIA driver's library, short of initialising it. The choice of a compiler needs it too.
#pragma once

#include <string>

namespace cccl_c {

inline constexpr const char* kDriverLibrary = "libcuda.so.1";

// CCCL_C_DRIVER_LIBRARY, or the usual name.
const char* driver_library_name() noexcept;

enum class Loading : bool { refused, allowed };

// A handle for dlsym, or null. If loading was allowed, dlerror then says why.
void* driver_library(Loading loading) noexcept;

// The newest CUDA that the driver supports, as 1000 * major + 10 * minor. 0 if there is no driver.
int driver_version(Loading loading) noexcept;
inline int major_of(int cuda_version) { return cuda_version / 1000; }
std::string spell_cuda_version(int cuda_version);

}  // namespace cccl_c
