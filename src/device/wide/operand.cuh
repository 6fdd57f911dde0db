// The types of an algorithm that folds wide elements of d_in, after init, into d_out.
#pragma once

#include "device/wide/lanes.cuh"

namespace cccl_rt {

using In = type_of::d_in;
using Out = type_of::d_out;
using Operand = type_of::init;
using Lanes = WideLanes<Operand, type_of::op, Tuning>;
// As a __grid_constant__ parameter, which is read where it lies.
using Init = Blob<sizeof(Operand), alignof(Operand)>;

CCCL_RT_INLINE const Operand* seed(const Init& init, bool is_given) {
  return is_given ? reinterpret_cast<const Operand*>(&init) : nullptr;
}

}  // namespace cccl_rt
