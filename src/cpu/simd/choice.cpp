#include <cstdlib>
#include <string_view>

#include "cpu/simd/steps.hpp"

namespace cccl_c::cpu::simd {

// Highway's own detection is in its library, which can print and abort, so only its headers are
// used. These are the features that it compiles each target with.
const Steps* chosen_steps() {
  const char* value = std::getenv("CCCL_C_SIMD");
  const std::string_view widest = value != nullptr ? value : "";
  if (widest == "off") return nullptr;
#ifdef __x86_64__
  __builtin_cpu_init();  // a caller's constructor may run before ours
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                          __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (!has_avx2) return nullptr;
  return has_avx512 && kAvx512 != nullptr && widest != "avx2" ? kAvx512 : kAvx2;
#else
  return kNeon;
#endif
}

}  // namespace cccl_c::cpu::simd
