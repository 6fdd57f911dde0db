// Reads a tile through an iterator, and fetches a later one into the cache.
#pragma once

#include "device/hardware.cuh"
#include "device/iterators.cuh"

namespace cccl_rt {

// `threads` threads read `count` elements from `first`. Each has up to `most` reads in flight, and
// no more than fit in some two dozen registers.
template <u32 threads, u32 most, class T, class Input>
CCCL_RT_INLINE void load_together(T* to, const Input& in, u64 first, u32 count) {
  constexpr u32 kRoom = Input::can_fail || is_rolled<T> ? 1 : 96 / larger<u32>(sizeof(T), 4);
  // Equal batches, since the rest is slow.
  constexpr u32 kBatch = most / ceil_div(most, larger(kRoom, 1U));
  u32 at = threadIdx.x % threads;
  if constexpr (kBatch > 1) {
#pragma unroll 1
    for (; at + (kBatch - 1) * threads < count; at += kBatch * threads) {
      T loaded[kBatch];
#pragma unroll
      for (u32 i = 0; i < kBatch; ++i) loaded[i] = load<T>(in, first + at + u64{i} * threads);
#pragma unroll
      for (u32 i = 0; i < kBatch; ++i) to[at + i * threads] = loaded[i];
    }
  }
#pragma unroll(is_rolled <T> ? 1 : 4)
  for (; at < count; at += threads) load_into(to[at], in, first + at);
}

// A tile waits for the slowest load of all earlier ones, and holds shared memory meanwhile. Loads
// that hit the cache are quick and even, so each block fetches the tile `ahead` after its own.
template <u32 threads, u32 ahead, class Input>
CCCL_RT_INLINE void prefetch_later_tile(const Input& in, u64 first, u32 tile, u64 end) {
  if constexpr (Input::is_pointer) {
    const u64 later = first + u64{ahead} * tile;
    if (threadIdx.x == threads - 1 && later < end) {
      prefetch(in.data + later, count_within(later, end, tile) * sizeof(*in.data));
    }
  }
}

}  // namespace cccl_rt
