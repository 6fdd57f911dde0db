// Where a pointer's memory lives, and whether a target can use it.
#pragma once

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
// Initialises nothing, and works with an outdated driver too.
Memory locate_if_cuda_is_active(const void* pointer);

// These refuse a region that the target cannot reach, or that runs past its allocation. The first
// gives how many bytes from the region's start, up to `wanted`, the device may use.
uint64_t check_on_device(const Region& region, const Device& device, bool capturing,
                         uint64_t wanted = 0);
void check_on_host(const Region& region);

}  // namespace cccl_c::cuda
