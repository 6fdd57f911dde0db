// What the host passes to the kernel. Stored builds expect this layout (docs/serialization.md).
#pragma once

#include "device/protocol.cuh"

namespace cccl_rt {

struct ReduceArgs {
  Cell* partials;
  u64 warp_span;  // elements
  u32 blocks;     // that reduce input; if more than one, a further block combines their results
};

}  // namespace cccl_rt
