// What the host passes to the kernel. Stored builds expect this layout (docs/serialization.md).
#pragma once

#include "device/base.cuh"

namespace cccl_rt {

struct SearchArgs {
  u64 values;
  u64 bucket;  // elements from one splitter to the next
  u32 levels;  // of the tree of splitters
};

}  // namespace cccl_rt
