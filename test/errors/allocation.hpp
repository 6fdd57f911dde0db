// Memory with edges that the library can see.
#pragma once

#include <cuda_runtime_api.h>
#include <sys/mman.h>

#include <memory>

#include "support/target.hpp"

namespace cccl_test {

using Memory = std::shared_ptr<void>;

inline Memory pages(size_t size, int protection) {
  return {mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
          [=](void* start) { munmap(start, size); }};
}

inline Memory tight(Target target, size_t size) {
  if (target == Target::gpu) {
    void* memory = nullptr;
    must_cuda(cudaMalloc(&memory, size));
    return {memory, cudaFree};
  }
  const size_t whole = (size / 65536 + 1) * 65536;
  Memory area = pages(whole + (size_t{1} << 24), PROT_NONE);
  mprotect(area.get(), whole, PROT_READ | PROT_WRITE);
  return {area, static_cast<char*>(area.get()) + whole - size};
}

}  // namespace cccl_test
