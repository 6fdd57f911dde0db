// Hands values from one block to another within a kernel. Each 16-byte cell is written and read
// atomically with its stamp, so no fence is needed.
#pragma once

#include "device/warp.cuh"

namespace cccl_rt {

// Added to the nonce to make a stamp.
enum Posted : u32 { posted_partial, posted_total, posted_nothing };

template <class T>
inline constexpr u32 kCellsFor = Words<u64, T>::kCount;

template <class T>
CCCL_RT_INLINE void post(const Run& run, Cell* cells, const T& value, Posted kind) {
  using Parts = Words<u64, T>;
#pragma unroll
  for (u32 i = 0; i < Parts::kCount; ++i) {
    asm volatile("{ .reg .b128 cell; mov.b128 cell, {%1, %2}; st.relaxed.gpu.b128 [%0], cell; }"
                 :
                 : "l"(cells + i), "l"(Parts::get(value, i)), "l"(run.nonce + kind));
  }
}

// A value that is caught while being replaced counts as nothing.
template <class T>
CCCL_RT_INLINE Posted peek(const Run& run, const Cell* cells, T& value) {
  using Parts = Words<u64, T>;
  u64 kind = 0;
#pragma unroll
  for (u32 i = 0; i < Parts::kCount; ++i) {
    Cell seen;
    asm volatile("{ .reg .b128 cell; ld.relaxed.gpu.b128 cell, [%2]; mov.b128 {%0, %1}, cell; }"
                 : "=l"(seen.bits), "=l"(seen.stamp)
                 : "l"(cells + i));
    Parts::set(value, i, seen.bits);
    kind = i == 0 || kind == seen.stamp - run.nonce ? seen.stamp - run.nonce : u64{posted_nothing};
  }
  return static_cast<Posted>(smaller<u64>(kind, posted_nothing));
}

// Between two polls. The block that is waited for may have failed.
CCCL_RT_INLINE void pause(const Run& run, u32 ns) {
  if (run_has_failed(run)) abandon_block();
  __nanosleep(ns);
}

template <class T>
CCCL_RT_INLINE void await(const Run& run, const Cell* cells, T& value, u32 pause_ns = 32) {
  while (peek(run, cells, value) == posted_nothing) pause(run, pause_ns);
}

}  // namespace cccl_rt
