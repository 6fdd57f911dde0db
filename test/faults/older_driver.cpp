// Makes a driver pass for an older one on a device with no memory pools: it has only the functions
// of CUDA 12.4. CCCL_C_TEST_DRIVER names the driver behind it, and CCCL_C_TEST_DRIVER_VERSION the
// version to report.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "cuda/driver.hpp"

namespace {

using Word = uintptr_t;
using Function = int(Word, Word, Word, Word, Word, Word, Word, Word);

const char* setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

int answer(Word result, long value) {
  *reinterpret_cast<int*>(result) = static_cast<int>(value);  // NOLINT(performance-no-int-to-ptr)
  return CUDA_SUCCESS;
}

int report_version(Word result, Word, Word, Word, Word, Word, Word, Word) {
  return answer(result, std::strtol(setting("CCCL_C_TEST_DRIVER_VERSION", "12040"), nullptr, 10));
}

int refuse(Word, Word, Word, Word, Word, Word, Word, Word) { return CUDA_ERROR_NOT_SUPPORTED; }

Function* function_for(const char* symbol) {
  const std::string_view name = symbol;
  if (name == "cuDriverGetVersion") return report_version;
  if (name.find("Pool") != name.npos || name == "cuMemFreeAsync") return refuse;
  void* const driver = dlopen(setting("CCCL_C_TEST_DRIVER", "libcuda.so.1"), RTLD_NOW);
  return driver != nullptr ? reinterpret_cast<Function*>(dlsym(driver, symbol)) : refuse;
}

}  // namespace

#define FORWARD_AS(id, symbol)                                                                     \
  extern "C" Function id asm(symbol);                                                              \
  __attribute__((no_sanitize("undefined"))) int id(Word a, Word b, Word c, Word d, Word e, Word f, \
                                                   Word g, Word h) {                               \
    if (std::string_view(symbol) == "cuDeviceGetAttribute" &&                                      \
        static_cast<int>(b) == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) {                       \
      return answer(a, 0);                                                                         \
    }                                                                                              \
    static Function* const function = function_for(symbol);                                        \
    return function(a, b, c, d, e, f, g, h);                                                       \
  }
#define SPELL(name) #name
#define FORWARD(name) FORWARD_AS(forward_##name, SPELL(name))

CCCL_C_REQUIRED_DRIVER_FUNCTIONS(FORWARD)
