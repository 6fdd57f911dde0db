#include "cuda/module.hpp"

#include <atomic>
#include <utility>

#include "cuda/context.hpp"
#include "jit/text.hpp"
#include "jit/toolchain/locate.hpp"
#include "support/driver_library.hpp"

namespace cccl_c::cuda {

struct Module::Library {
  CUlibrary handle = nullptr;
  Library* next_retired = nullptr;
};

namespace {

constinit std::atomic<Module::Library*> retired = nullptr;

// The driver itself would only say that the image is invalid. Cubins name their compiler from
// CUDA 13 on.
void check_driver_runs(std::string_view cubin) {
  const int supported = driver().version;
  if (major_of(supported) >= 13) return;
  const std::string_view release =
      jit::before(jit::after(cubin, "Cuda compilation tools, release "), ",");
  if (jit::number_in<int>(jit::before(release, ".")).value_or(0) <= major_of(supported)) return;
  throw Error(CCCL_ERROR_NO_DEVICE,
              "the driver {} supports CUDA {}, but this build was compiled with CUDA {}",
              driver().path, spell_cuda_version(supported), release)
      .hint(
          "{} and build again, or install NVIDIA driver 580 or later; cccl_environment_report "
          "shows which compilers are taken",
          jit::how_to_install({jit::kNvrtc.wheel, jit::kNvJitLink.wheel}));
}

}  // namespace

Module::Module(std::string_view cubin, std::span<const char* const> kernel_names)
    : kernels_(kernel_names.size()) {
  check_driver_runs(cubin);
  unload_retired();
  auto library = std::make_unique<Library>();
  CCCL_C_CUDA(cuLibraryLoadData, &library->handle, cubin.data(), nullptr, nullptr, 0, nullptr,
              nullptr, 0);
  library_.reset(library.release());
  for (size_t i = 0; i < kernels_.size(); ++i) {
    if (kernel_names[i] == nullptr) continue;
    CCCL_C_CUDA(cuLibraryGetKernel, &kernels_[i], library_->handle, kernel_names[i]);
  }
}

void Module::preload() const {
  for (CUkernel kernel : kernels_) {
    CUfunction function = nullptr;
    if (kernel != nullptr) CCCL_C_CUDA(cuKernelGetFunction, &function, kernel);
  }
}

void Module::unload_retired() noexcept {
  const Driver* in_use = driver_in_use();
  if (in_use == nullptr || retired == nullptr) return;
  const OutsideCapture outside;
  for (Library* next = retired.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<Library> library(std::exchange(next, next->next_retired));
    const auto unload = in_use->cuLibraryUnload;
    if (unload(library->handle) != CUDA_SUCCESS) unload(library->handle);
  }
}

void Module::Retire::operator()(Library* library) const noexcept {
  library->next_retired = retired;
  while (!retired.compare_exchange_weak(library->next_retired, library)) {
  }
}

}  // namespace cccl_c::cuda
