#include "cpu/builtins.hpp"
#include "cpu/line_fold.cuh"

namespace cccl_c::cpu {

rt::SegmentSteps builtin_segment_fold(cccl_op_kind_t kind, const Type& type) {
  return with_fold(kind, type,
                   []<class Op, class T>(Op, T) { return rt::LineFold<Op, T>::kSteps; });
}

}  // namespace cccl_c::cpu
