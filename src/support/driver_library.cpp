#include "support/driver_library.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "support/libraries.hpp"

namespace cccl_c {

const char* driver_library_name() noexcept {
  const char* name = secure_getenv("CCCL_C_DRIVER_LIBRARY");
  return name != nullptr && *name != '\0' ? name : kDriverLibrary;
}

void* driver_library(Loading loading) noexcept {
  static constinit OptionalLibrary library(driver_library_name);
  return loading == Loading::allowed ? library.load() : library.find();
}

int driver_version(Loading loading) noexcept {
  static constinit std::atomic<int> known = 0;
  if (known != 0) return known;
  void* const library = driver_library(loading);
  if (library == nullptr) return 0;
  const auto ask =
      reinterpret_cast<decltype(&cuDriverGetVersion)>(dlsym(library, "cuDriverGetVersion"));
  if (int version = 0; ask != nullptr && ask(&version) == CUDA_SUCCESS) known = version;
  return known;
}

std::string spell_cuda_version(int cuda_version) {
  return fmt::format("{}.{}", major_of(cuda_version), cuda_version % 1000 / 10);
}

}  // namespace cccl_c
