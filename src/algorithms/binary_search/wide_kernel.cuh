// Searches among wide elements, which the comparator reads where they lie: it seldom needs more
// than a field or two. An iterator's go to shared memory.
#pragma once

#include "device/wide/map.cuh"

namespace cccl_rt {

using Operand = type_of::d_data::Value;

template <u32 slot, class Iterator>
CCCL_RT_INLINE const Operand& element(const Iterator& in, u64 index) {
  using Value = typename Iterator::Value;
  if constexpr (Iterator::is_pointer && alignof(Value) >= alignof(Operand)) {
    return reinterpret_cast<const Operand&>(in.data[index]);
  } else {
    using Aligned = Either<(alignof(Value) > alignof(Operand)), Value, Operand>;
    Aligned& copy = WideMap<Tuning>::column<slot, Pointer<Aligned>>()[0];
    load_into(copy, in, index);
    return reinterpret_cast<const Operand&>(copy);
  }
}

extern "C" __global__ void __launch_bounds__(kWideThreads)
    cccl_rt_wide_map(Run run, u64 count, type_of::op op, type_of::d_data data,
                     type_of::d_values values, type_of::d_out out) {
  watch(run, false);
  const Stretch own = WideMap<Tuning>::own_of(count);
  if (own.count == 0) return;
  u64 low = 0;
  if (run.n != 0) {
    const Operand& sought = element<1>(values, own.first);
#pragma unroll 1
    for (u64 high = run.n; low < high;) {
      const u64 middle = low + (high - low) / 2;
      const Operand& probed = element<0>(data, middle);
      const ElementMark<type_of::op> mark(element_of(slot_of::d_values, own.first));
      if (Tuning::kUpper ? !op(sought, probed) : op(probed, sought)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
  }
  store(out, own.first, low);
}

}  // namespace cccl_rt
