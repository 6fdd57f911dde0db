#include "faults/intercept.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "support/code.hpp"
#include "support/outcome.hpp"

namespace cccl_test {
namespace {

namespace fs = std::filesystem;

bool driver_is_real = false;
int64_t handles = 0;

void* open_library(const std::string& file) {
  for (const std::string& folder :
       {toolkit_library_folder() + "/", std::string(), std::string("/usr/local/cuda/lib64/")}) {
    if (void* found = dlopen((folder + file).c_str(), RTLD_NOW)) return found;
  }
  throw std::runtime_error("the test cannot load " + file);
}

void* open_nvrtc() {
  void* library = open_library("libnvrtc.so.13");
  int major = 0;
  int minor = 0;
  reinterpret_cast<int (*)(int*, int*)>(dlsym(library, "nvrtcVersion"))(&major, &minor);
  open_library(fill_in("libnvrtc-builtins.so.$0.$1", {major, minor}));
  return library;
}

void* real_symbol(Domain domain, const char* name) {
  static std::array<void*, 5> libraries{};
  void*& library = libraries.at(static_cast<size_t>(domain));
  if (library == nullptr) {
    library = domain == Domain::nvrtc       ? open_nvrtc()
              : domain == Domain::nvjitlink ? open_library("libnvJitLink.so.13")
                                            : dlopen("libcuda.so.1", RTLD_NOW);
  }
  return dlsym(library, name);
}

bool is_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(name, part); });
}

int perform(Domain domain, const char* name, const Words& arguments) {
  const InForce lifted(nullptr);
  const int code = domain == Domain::driver ? call_driver(name, arguments)
                                            : remembering_compiler(domain, name, arguments);
  if (code == 0) {
    handles += is_any(name, {"LibraryLoad", "AllocFromPool", "CreateProgram", "LinkCreate"});
    handles -= is_any(name, {"LibraryUnload", "MemFree", "DestroyProgram", "LinkDestroy"});
  }
  return code;
}

}  // namespace

std::string shim_path() { return fs::read_symlink("/proc/self/exe").parent_path() / SHIM_NAME; }

std::vector<std::string> shim_settings() {
  return {"CCCL_C_DRIVER_LIBRARY=" + shim_path(), "CCCL_C_NVRTC_LIBRARY=" + shim_path(),
          "CCCL_C_NVJITLINK_LIBRARY=" + shim_path(), "CCCL_C_HELPER=off"};
}

void use_driver(bool is_real) {
  driver_is_real = is_real;
  if (dlopen(shim_path().c_str(), RTLD_NOW) == nullptr) throw std::runtime_error(dlerror());
}

int call_driver(const char* name, const Words& arguments) {
  return driver_is_real ? call_real(Domain::driver, name, arguments) : fake_driver(name, arguments);
}

__attribute__((no_sanitize("undefined"))) int call_real(Domain domain, const char* name,
                                                        const Words& arguments) {
  using Any = int (*)(Word, Word, Word, Word, Word, Word, Word, Word);
  const auto& [a, b, c, d, e, f, g, h] = arguments;
  return reinterpret_cast<Any>(real_symbol(domain, name))(a, b, c, d, e, f, g, h);
}

int injected_code(Domain domain) {
  constexpr int kNvrtcOutOfMemory = 1;
  constexpr int kLinkerHasNoThreads = 7;
  return domain == Domain::driver  ? CUDA_ERROR_OUT_OF_MEMORY
         : domain == Domain::nvrtc ? kNvrtcOutOfMemory
                                   : kLinkerHasNoThreads;
}

int64_t held_handles() { return handles; }

}  // namespace cccl_test

using namespace cccl_test;

int cccl_test_intercept(const char* name, const Words& arguments) {
  const Domain domain = contains(name, "nvrtc")       ? Domain::nvrtc
                        : contains(name, "nvJitLink") ? Domain::nvjitlink
                                                      : Domain::driver;
  Fault* fault = InForce::current;
  if (fault == nullptr) return perform(domain, name, arguments);
  // Nothing could be given back if these failed for ever, so they fail once at most.
  const bool gives_back =
      is_any(name, {"Unload", "Free", "Destroy", "Release", "SetCurrent", "Exchange"});
  if ((gives_back && fault->struck != nullptr) || !fault->strikes(domain, name)) {
    return perform(domain, name, arguments);
  }
  // A compiler's session is gone whatever its destructor returns.
  if (gives_back && domain != Domain::driver) perform(domain, name, arguments);
  return injected_code(domain);
}

__attribute__((no_sanitize("undefined"))) const char* cccl_test_nvrtc_error_string(int code) {
  const InForce lifted(nullptr);
  return reinterpret_cast<const char* (*)(int)>(real_symbol(Domain::nvrtc, "nvrtcGetErrorString"))(
      code);
}
