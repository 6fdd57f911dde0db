#include "support/code.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstdlib>
#include <map>
#include <stdexcept>
#include <vector>

namespace cccl_test {
namespace {

void* nvrtc_symbol(const char* name) {
  static void* const library = [] {
    // Another version's, for a driver that cannot run the code of this toolkit's.
    if (const char* other = std::getenv("CCCL_C_TEST_NVRTC")) return dlopen(other, RTLD_NOW);
    // NVRTC opens this by its bare name, which fails outside the loader's path unless it is loaded.
    const std::string builtins =
        fill_in("/libnvrtc-builtins.so.$0.$1", {CUDA_VERSION / 1000, CUDA_VERSION / 10 % 100});
    dlopen((toolkit_library_folder() + builtins).c_str(), RTLD_NOW);
    const std::string file = fill_in("libnvrtc.so.$0", {CUDA_VERSION / 1000});
    for (const std::string& folder :
         {toolkit_library_folder() + "/", std::string(), std::string("/usr/local/cuda/lib64/")}) {
      if (void* found = dlopen((folder + file).c_str(), RTLD_NOW)) return found;
    }
    throw std::runtime_error("the test cannot load " + file);
  }();
  return dlsym(library, name);
}

#define NVRTC(function) reinterpret_cast<decltype(&(function))>(nvrtc_symbol(#function))

}  // namespace

std::string toolkit_library_folder() { return TOOLKIT_LIBRARY_DIR; }

std::string compile_to_ltoir(const std::string& source, int cc) {
  const std::string architecture = fill_in("-arch=compute_$0", {cc});
  std::vector options{architecture.c_str(), "-dlto", "-rdc=true", "-std=c++20"};
  if (std::getenv("CCCL_C_TEST_NVRTC") == nullptr) options.push_back("--no-cache");
  nvrtcProgram program = nullptr;
  NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "ltoir.cu", 0, nullptr, nullptr);
  const bool compiled = NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()),
                                                   options.data()) == NVRTC_SUCCESS;
  size_t size = 0;
  (compiled ? NVRTC(nvrtcGetLTOIRSize) : NVRTC(nvrtcGetProgramLogSize))(program, &size);
  std::string output(size, '\0');
  (compiled ? NVRTC(nvrtcGetLTOIR) : NVRTC(nvrtcGetProgramLog))(program, output.data());
  NVRTC(nvrtcDestroyProgram)(&program);
  if (!compiled) throw std::runtime_error("the test's own source does not compile:\n" + output);
  return output;
}

cccl_op_t make_op(Code code, const std::string& name, const std::string& source) {
  if (code == Code::source) return cccl_make_source_op(keep(name), keep(source));
  // The same source must give the same bytes, since only identical pieces count once.
  thread_local std::map<std::string, std::string> compiled;
  std::string& ltoir = compiled[source];
  if (ltoir.empty()) ltoir = compile_to_ltoir(source);
  return cccl_make_ltoir_op(keep(name), keep(ltoir), ltoir.size());
}

}  // namespace cccl_test
