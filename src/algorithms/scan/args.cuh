// What the host passes to the kernel. Stored builds expect this layout (docs/serialization.md).
#pragma once

#include "device/protocol.cuh"

namespace cccl_rt {

struct ScanArgs {
  LookBackCells cells;
  const void* future_init;
  u32 packs;  // for each thread
};

}  // namespace cccl_rt
