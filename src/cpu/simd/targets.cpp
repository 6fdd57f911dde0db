// Highway includes this file once for each target.
#include <algorithm>

#include "cpu/fold.cuh"
#include "cpu/simd/steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/targets.cpp"
#include <hwy/foreach_target.h>
// The rest must come after that.
#include <hwy/contrib/sort/vqsort-inl.h>
#include <hwy/highway.h>

#if HWY_TARGET & (HWY_AVX3 | HWY_AVX2 | HWY_ALL_NEON)
HWY_BEFORE_NAMESPACE();
namespace cccl_c::cpu::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace rt = cccl_rt::host;

#include "cpu/simd/folds-inl.hpp"
#include "cpu/simd/sort-inl.hpp"

constexpr Steps kSteps{improve_fold, Sort<int32_t>::kSteps, Sort<int64_t>::kSteps};

}  // namespace
}  // namespace cccl_c::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace cccl_c::cpu::simd {

#if HWY_TARGETS & HWY_AVX3
const Steps* const kAvx512 = &N_AVX3::kSteps;
#else
const Steps* const kAvx512 = nullptr;
#endif

#if HWY_TARGETS & HWY_AVX2
const Steps* const kAvx2 = &N_AVX2::kSteps;
#else
const Steps* const kAvx2 = nullptr;
#endif

#if HWY_STATIC_TARGET & HWY_ALL_NEON
const Steps* const kNeon = &HWY_STATIC_DISPATCH(kSteps);
#else
const Steps* const kNeon = nullptr;
#endif

}  // namespace cccl_c::cpu::simd
#endif
