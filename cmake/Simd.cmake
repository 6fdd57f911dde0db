# The steps that are written with Highway. They are slow to compile and useless unoptimised, so every
# kind of build makes them alike, and neither the sanitizers nor clang-tidy see them.
add_library(cccl_c_simd OBJECT src/cpu/simd/targets.cpp)
target_sources(cccl_c_core PRIVATE $<TARGET_OBJECTS:cccl_c_simd>)
target_include_directories(cccl_c_simd PRIVATE include src)
target_include_directories(cccl_c_simd SYSTEM PRIVATE "${CCCL_C_HIGHWAY_INCLUDE_DIR}")
target_compile_options(cccl_c_simd PRIVATE -O2 -g0 -fno-sanitize=all -Wall -Wextra)
# With an unsigned char, GCC 12 miscompiles _mm256_blendv_epi8.
target_compile_options(cccl_c_simd PRIVATE -fsigned-char)
set_target_properties(cccl_c_simd PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# With these, nothing refers to Highway's library or to its assertions.
target_compile_definitions(cccl_c_simd PRIVATE NDEBUG HWY_IS_DEBUG_BUILD=0 VQSORT_ONLY_STATIC=1)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Older processors keep the portable steps, so AVX2 can pass for the baseline.
  set(targets "(HWY_AVX2|HWY_AVX3)")
  if(CCCL_C_SANITIZE)
    set(targets HWY_AVX2)
  endif()
  target_compile_definitions(cccl_c_simd PRIVATE HWY_BASELINE_TARGETS=HWY_AVX2
                             "HWY_DISABLED_TARGETS=~${targets}" HWY_DISABLE_PCLMUL_AES HWY_DISABLE_F16C)
else()
  target_compile_definitions(cccl_c_simd PRIVATE HWY_COMPILE_ONLY_STATIC
                             HWY_DISABLED_TARGETS=HWY_ALL_SVE)
endif()
