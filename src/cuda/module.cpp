#include "cuda/module.hpp"

#include "cuda/context.hpp"

namespace cccl_c::cuda {

Module::Module(std::string_view cubin, std::span<const char* const> kernel_names)
    : kernels_(kernel_names.size()) {
  CUlibrary library = nullptr;
  CCCL_C_CUDA(cuLibraryLoadData, &library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0);
  library_.reset(library);
  for (size_t i = 0; i < kernels_.size(); ++i) {
    if (kernel_names[i] == nullptr) continue;
    CCCL_C_CUDA(cuLibraryGetKernel, &kernels_[i], library, kernel_names[i]);
  }
}

void Module::preload() const {
  for (CUkernel kernel : kernels_) {
    CUfunction function = nullptr;
    if (kernel != nullptr) CCCL_C_CUDA(cuKernelGetFunction, &function, kernel);
  }
}

void Module::Unload::operator()(CUlibrary library) const noexcept {
  const OutsideCapture outside;
  const Driver* in_use = driver_in_use();
  if (in_use != nullptr && in_use->cuLibraryUnload(library) != CUDA_SUCCESS) {
    in_use->cuLibraryUnload(library);
  }
}

}  // namespace cccl_c::cuda
