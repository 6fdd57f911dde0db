#include "cuda/report.hpp"

#include "cuda/driver.hpp"
#include "error/error.hpp"
#include "support/driver_library.hpp"

namespace cccl_c::cuda {

std::string report() {
  try {
    const Driver& found = driver();
    std::string text =
        fmt::format("driver: {} (CUDA {})\n", found.path, spell_cuda_version(found.version));
    for (const Device& device : found.devices) {
      text += fmt::format("device {}: {}, compute capability {}.{}{}\n", device.handle, device.name,
                          device.cc / 10, device.cc % 10,
                          device.has_memory_pools ? "" : ", no memory pools");
    }
    return text;
  } catch (const Error& error) {
    if (error.details() == nullptr) throw std::bad_alloc();
    return fmt::format("driver: {}\n  fix: {}\n", error.what(), error.details()->hint);
  }
}

}  // namespace cccl_c::cuda
