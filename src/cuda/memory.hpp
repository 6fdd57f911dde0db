// Where a pointer's memory lives, and whether a target can use it.
#pragma once

#include <utility>

#include "cuda/driver.hpp"
#include "model/regions.hpp"

namespace cccl_c::cuda {

struct Memory {
  // Unknown to CUDA: ordinary host memory, freed memory, or a graph's before its first launch.
  enum Kind : uint8_t { unknown, pinned, managed, device };

  Kind kind = unknown;
  int ordinal = 0;
  CUdeviceptr device_address = 0;  // in the current context; 0 if it has no access
  CUdeviceptr begin = 0;           // of the allocation
  size_t size = 0;
};

Memory locate(const void* pointer);

// These refuse a region that the target cannot reach, or that runs past its allocation. The first
// gives how many bytes from the region's start, up to `wanted`, the device may use.
uint64_t check_on_device(const Region& region, const Device& device, bool capturing,
                         uint64_t wanted = 0);
void check_on_host(const Region& region);

// Device memory for one call, in stream order, from a pool of the library's own.
class Scratch {
 public:
  Scratch(size_t bytes, const Device& device, CUstream stream);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] void* data() const {
    return reinterpret_cast<void*>(address_);  // NOLINT(performance-no-int-to-ptr)
  }

  // The caller frees it.
  [[nodiscard]] void* release() {
    return reinterpret_cast<void*>(
        std::exchange(address_, 0));  // NOLINT(performance-no-int-to-ptr)
  }

 private:
  CUdeviceptr address_ = 0;
  CUstream stream_;
};

}  // namespace cccl_c::cuda
