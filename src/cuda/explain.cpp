#include "cuda/explain.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <span>

#include "cuda/driver.hpp"
#include "jit/compile.hpp"
#include "jit/toolchain/locate.hpp"

namespace cccl_c::cuda {
namespace {

struct Advice {
  int code;
  const char* name;  // as we know it, for when the library cannot tell
  cccl_status_t status;
  const char* hint;
  // What is known of the context, where the status alone would say something else.
  const char* context = nullptr;
};

constexpr const char* kBadAccess =
    "restart the process. A kernel went outside its memory: check the pointers in operator and "
    "iterator state. To see the line, run `CCCL_C_CHECK=debug compute-sanitizer PROGRAM`";
constexpr const char* kFault =
    "restart the process. To see the kernel and the line at fault, run `CCCL_C_CHECK=debug "
    "compute-sanitizer PROGRAM`";
constexpr const char* kHardware =
    "restart the process; if it happens again, check nvidia-smi -q and the kernel log for Xid "
    "lines";
constexpr const char* kCapture =
    "end the capture and start again; until it ends, nothing may wait for the stream or use the "
    "legacy default stream";
constexpr const char* kLost = "the context is lost";  // and no kernel need be to blame
constexpr const char* kRebuild = "build for this GPU with CCCL_CC_CURRENT, or update the driver";

// Numbers, not cuda.h's names, so that the table compiles with any toolkit.
constexpr auto kDriverAdvice = std::to_array<Advice>({
    {1, "CUDA_ERROR_INVALID_VALUE", CCCL_ERROR_CUDA,
     "check the call's pointers, sizes and stream; the driver's log may name the one at fault"},
    {2, "CUDA_ERROR_OUT_OF_MEMORY", CCCL_ERROR_OUT_OF_DEVICE_MEMORY,
     "free device memory or work in smaller parts; nvidia-smi shows who holds it"},
    {3, "CUDA_ERROR_NOT_INITIALIZED", CCCL_ERROR_NO_DEVICE,
     "CUDA does not survive fork: start workers with spawn. Otherwise check nvidia-smi"},
    {4, "CUDA_ERROR_DEINITIALIZED", CCCL_ERROR_NO_DEVICE,
     "the process is exiting; finish GPU work before main returns"},
    {34, "CUDA_ERROR_STUB_LIBRARY", CCCL_ERROR_NO_DEVICE,
     "this is the toolkit's stub, which is only for linking: take its stubs folder out of "
     "LD_LIBRARY_PATH and install the driver"},
    {46, "CUDA_ERROR_DEVICE_UNAVAILABLE", CCCL_ERROR_NO_DEVICE,
     "another process holds the GPU in exclusive mode; wait, or choose another with "
     "CUDA_VISIBLE_DEVICES"},
    {100, "CUDA_ERROR_NO_DEVICE", CCCL_ERROR_NO_DEVICE,
     "check nvidia-smi and CUDA_VISIBLE_DEVICES; with no GPU, use host memory or CCCL_CC_HOST"},
    {101, "CUDA_ERROR_INVALID_DEVICE", CCCL_ERROR_NO_DEVICE,
     "devices count from 0 among those that CUDA_VISIBLE_DEVICES lists"},
    {200, "CUDA_ERROR_INVALID_IMAGE", CCCL_ERROR_CUDA, kRebuild},
    {201, "CUDA_ERROR_INVALID_CONTEXT", CCCL_ERROR_CUDA,
     "make a live context current, and do not use a stream after its context is destroyed",
     "the call had no usable context"},
    {209, "CUDA_ERROR_NO_BINARY_FOR_GPU", CCCL_ERROR_UNSUPPORTED, kRebuild},
    {214, "CUDA_ERROR_ECC_UNCORRECTABLE", CCCL_ERROR_CONTEXT_LOST, kHardware, kLost},
    {222, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", CCCL_ERROR_TOOLCHAIN,
     "the compiler is newer than the driver: update the driver, or use an older toolkit"},
    {226, "CUDA_ERROR_CONTAINED", CCCL_ERROR_CONTEXT_LOST, kHardware, kLost},
    {400, "CUDA_ERROR_INVALID_HANDLE", CCCL_ERROR_CUDA,
     "check that the stream has not been destroyed and belongs to this process"},
    {700, "CUDA_ERROR_ILLEGAL_ADDRESS", CCCL_ERROR_CONTEXT_LOST, kBadAccess},
    {701, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", CCCL_ERROR_CUDA,
     "the kernel needs too many registers; make the operator or its types smaller"},
    {702, "CUDA_ERROR_LAUNCH_TIMEOUT", CCCL_ERROR_CONTEXT_LOST,
     "restart the process. A watchdog ended a long kernel: look for an endless loop, or use a GPU "
     "that drives no display"},
    {709, "CUDA_ERROR_CONTEXT_IS_DESTROYED", CCCL_ERROR_CUDA,
     "make a live context current, and create its streams and memory again",
     "the context was destroyed or reset before this call"},
    {710, "CUDA_ERROR_ASSERT", CCCL_ERROR_CONTEXT_LOST,
     "restart the process. An assert failed in a kernel that cccl_c did not build; see stderr"},
    {714, "CUDA_ERROR_HARDWARE_STACK_ERROR", CCCL_ERROR_CONTEXT_LOST,
     "restart the process, and look for deep recursion or large local arrays"},
    {715, "CUDA_ERROR_ILLEGAL_INSTRUCTION", CCCL_ERROR_CONTEXT_LOST, kFault},
    {716, "CUDA_ERROR_MISALIGNED_ADDRESS", CCCL_ERROR_CONTEXT_LOST,
     "restart the process, and check that declared alignments match the types in the code"},
    {717, "CUDA_ERROR_INVALID_ADDRESS_SPACE", CCCL_ERROR_CONTEXT_LOST, kBadAccess},
    {718, "CUDA_ERROR_INVALID_PC", CCCL_ERROR_CONTEXT_LOST, kFault},
    {719, "CUDA_ERROR_LAUNCH_FAILED", CCCL_ERROR_CONTEXT_LOST, kFault},
    {721, "CUDA_ERROR_TENSOR_MEMORY_LEAK", CCCL_ERROR_CONTEXT_LOST, kFault},
    {802, "CUDA_ERROR_SYSTEM_NOT_READY", CCCL_ERROR_NO_DEVICE,
     "on a machine with NVSwitch, start the fabric manager"},
    {803, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", CCCL_ERROR_TOOLCHAIN,
     "the driver's library and kernel module differ in version: reboot after a driver update"},
    {804, "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", CCCL_ERROR_TOOLCHAIN,
     "take the cuda-compat folder out of the library path, or update the driver"},
    {810, "CUDA_ERROR_MPS_CLIENT_TERMINATED", CCCL_ERROR_CONTEXT_LOST,
     "the MPS server ended this client; restart the process", kLost},
    {900, "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", CCCL_ERROR_CUDA, kCapture},
    {901, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", CCCL_ERROR_CUDA, kCapture},
    {906, "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT", CCCL_ERROR_CUDA, kCapture},
    {911, "CUDA_ERROR_EXTERNAL_DEVICE", CCCL_ERROR_CONTEXT_LOST, kHardware, kLost},
    {999, "CUDA_ERROR_UNKNOWN", CCCL_ERROR_CUDA,
     "restart the process and check nvidia-smi; after a suspend or a driver update, reload "
     "nvidia_uvm or reboot",
     "CUDA does not say whether the context is still usable"},
});

constexpr const char* kReadLog = "the log says why";
constexpr const char* kFreeMemory = "free some host memory and try again";

constexpr auto kNvrtcAdvice = std::to_array<Advice>({
    {1, "NVRTC_ERROR_OUT_OF_MEMORY", CCCL_ERROR_OUT_OF_HOST_MEMORY, kFreeMemory},
    {5, "NVRTC_ERROR_INVALID_OPTION", CCCL_ERROR_INVALID_ARGUMENT, "the log names the flag"},
    {6, "NVRTC_ERROR_COMPILATION", CCCL_ERROR_COMPILATION, kReadLog},
    {7, "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE", CCCL_ERROR_TOOLCHAIN,
     "put libnvrtc-builtins of the same version beside libnvrtc"},
});

constexpr auto kLinkerAdvice = std::to_array<Advice>({
    {1, "NVJITLINK_ERROR_UNRECOGNIZED_OPTION", CCCL_ERROR_TOOLCHAIN,
     "use an nvJitLink that is at least as new as the compiler"},
    {3, "NVJITLINK_ERROR_INVALID_INPUT", CCCL_ERROR_LINK, "pass whole LTO-IR with its exact size"},
    {4, "NVJITLINK_ERROR_PTX_COMPILE", CCCL_ERROR_LINK, "look in the log for a missing function"},
    {5, "NVJITLINK_ERROR_NVVM_COMPILE", CCCL_ERROR_LINK, kReadLog},
    {6, "NVJITLINK_ERROR_INTERNAL", CCCL_ERROR_LINK, kReadLog},
    {8, "NVJITLINK_ERROR_UNRECOGNIZED_INPUT", CCCL_ERROR_LINK, "check that the input is LTO-IR"},
});

// The one code that users meet which the driver does not share.
constexpr Advice kOldDriver{35, "cudaErrorInsufficientDriver", CCCL_ERROR_NO_DEVICE,
                            "the driver is missing or older than the runtime: install a newer one"};

void ask_driver(NativeError& native) {
  const Api* api = uninitialised_api();
  if (api == nullptr) return;
  const auto ask = [&](decltype(api->cuGetErrorName) function, std::string& answer) {
    const char* text = nullptr;
    if (function != nullptr) function(static_cast<CUresult>(native.code), &text);
    if (text != nullptr) answer = text;
  };
  ask(api->cuGetErrorName, native.name);
  ask(api->cuGetErrorString, native.explanation);
}

void ask_runtime(NativeError& native) {
  void* library = nullptr;
  for (const int major : {13, 12}) {
    const std::string path = jit::find_library("libcudart.so", major, {}).path;
    if (!path.empty()) library = dlopen(path.c_str(), RTLD_NOW);
    if (library != nullptr) break;
  }
  if (library == nullptr) return;
  const auto ask = [&](const char* function) {
    const auto describe = reinterpret_cast<const char* (*)(int)>(dlsym(library, function));
    return describe != nullptr ? describe(native.code) : "";
  };
  if (const std::string_view name = ask("cudaGetErrorName"); name.starts_with("cuda")) {
    native.name = name;
    native.explanation = ask("cudaGetErrorString");
  }
}

NativeError describe(cccl_native_domain_t domain, int code, const Advice* advice) {
  NativeError native{.domain = domain, .code = code};
  if (domain == CCCL_DOMAIN_DRIVER) {
    ask_driver(native);
  } else if (domain == CCCL_DOMAIN_RUNTIME) {
    ask_runtime(native);
  } else {
    native = jit::describe_code(domain, code);
    native.domain = domain;
    native.code = code;
  }
  if (native.name.empty() && advice != nullptr) native.name = advice->name;
  if (native.name.empty()) {
    constexpr std::array kTypes{"CUresult", "cudaError_t", "nvrtcResult", "nvJitLinkResult"};
    native.name = fmt::format("unknown {}", kTypes.at(domain));
  }
  native.context_lost = advice != nullptr && advice->status == CCCL_ERROR_CONTEXT_LOST;
  return native;
}

// The runtime numbers its errors as the driver does, so the two share a table.
std::span<const Advice> advice_for(cccl_native_domain_t domain) {
  if (domain == CCCL_DOMAIN_NVRTC) return kNvrtcAdvice;
  if (domain == CCCL_DOMAIN_NVJITLINK) return kLinkerAdvice;
  return kDriverAdvice;
}

}  // namespace

Error explain(cccl_native_domain_t domain, int code, std::string_view call) {
  const std::span<const Advice> table = advice_for(domain);
  const auto row = std::ranges::find(table, code, &Advice::code);
  const Advice* advice = row != table.end() ? &*row : nullptr;
  if (domain == CCCL_DOMAIN_RUNTIME && code == kOldDriver.code) advice = &kOldDriver;

  const bool is_compiler = domain == CCCL_DOMAIN_NVRTC || domain == CCCL_DOMAIN_NVJITLINK;
  const cccl_status_t status = advice != nullptr ? advice->status
                               : is_compiler     ? CCCL_ERROR_TOOLCHAIN
                                                 : CCCL_ERROR_CUDA;
  return Error(status, "{}{}", call, call.empty() ? "" : " failed with ")
      .hint("{}", advice != nullptr ? advice->hint
                                    : "look the code up in the CUDA documentation for your version")
      .edit([&](ErrorDetails& details) {
        const NativeError& native = details.native.emplace(describe(domain, code, advice));
        details.message += fmt::format("{} ({})", native.name, code);
        if (!native.explanation.empty()) details.message += ": " + native.explanation;
        if (advice != nullptr && advice->context != nullptr) {
          details.message += fmt::format("; {}", advice->context);
        } else if (native.context_lost) {
          details.message += "; earlier work on the GPU is the cause, and the context is lost";
        } else if (status == CCCL_ERROR_CUDA || status == CCCL_ERROR_OUT_OF_DEVICE_MEMORY) {
          details.message += advice != nullptr ? "; this error does not end the CUDA context" : "";
        }
      });
}

}  // namespace cccl_c::cuda
