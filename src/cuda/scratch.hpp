// Temporary device memory, allocated and freed in stream order.
#pragma once

#include <optional>

#include "cuda/context.hpp"

namespace cccl_c::cuda {

// It comes from a memory pool of the library's own. A device with no pools, such as a fractional
// virtual GPU, gets plain allocations, which are kept for reuse.
class Scratch {
 public:
  Scratch(size_t bytes, const ContextScope& scope);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  // Frees it after the work that is then on its stream.
  ~Scratch();

  [[nodiscard]] void* data() const {
    return reinterpret_cast<void*>(address_);  // NOLINT(performance-no-int-to-ptr)
  }

  // For memory that outlives its call. With no stream it leaks, which is safe in any context.
  void free_on(std::optional<CUstream> stream) { stream_ = stream; }

  struct Block;

 private:
  CUdeviceptr address_ = 0;
  Block* block_ = nullptr;  // on a device with no pools
  std::optional<CUstream> stream_;
};

}  // namespace cccl_c::cuda
