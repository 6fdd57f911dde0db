// What the host passes to the kernels. Stored builds expect this layout (docs/serialization.md).
#pragma once

#include "device/protocol.cuh"

namespace cccl_rt {

struct MergeArgs {
  SortBuffer from;
  SortBuffer to;
  SortBuffer originals;  // if indices are sorted in place of wide elements
  u32* broken_pass;      // the pass in which the comparator contradicted itself, or 0
  u64* splits;
  u64 run;  // length of the sorted runs in `from`
  u32 tiles_per_group;
  u32 tiles;  // for the first kernel, the most that any pass has
  u32 items_per_thread;
  u32 ways;
  u32 pass;  // from 1
};

enum SortOutputs : u32 { output_keys = 1, output_items = 2, output_both = 3 };

}  // namespace cccl_rt
