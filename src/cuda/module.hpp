// A loaded cubin, usable in any context whose device runs it.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "cuda/driver.hpp"

namespace cccl_c::cuda {

class Module {
 public:
  // A null name stands for a kernel that this cubin lacks.
  Module(std::string_view cubin, std::span<const char* const> kernel_names);

  // Puts the code on the current context's device now, so that no run has to.
  void preload() const;

  // Launches accept a context-free kernel in place of a function.
  [[nodiscard]] CUfunction kernel(size_t index) const {
    return reinterpret_cast<CUfunction>(kernels_.at(index));
  }

 private:
  struct Unload {
    void operator()(CUlibrary library) const noexcept;
  };

  std::unique_ptr<CUlib_st, Unload> library_;
  std::vector<CUkernel> kernels_;
};

}  // namespace cccl_c::cuda
