// Moves bytes by vectors where their address is no multiple of 16.
#pragma once

#include "device/base.cuh"

namespace cccl_rt {

// Reads the aligned vectors around the bytes, so up to this many before and after them.
inline constexpr u32 kMisalignedMargin = 16;

template <u32 alignment, u32 count>
CCCL_RT_INLINE void load_misaligned(uint4 (&to)[count], const void* from) {
  const u32 offset = reinterpret_cast<u64>(from) % 16;
  const auto* const around =
      reinterpret_cast<const uint4*>(static_cast<const char*>(from) - offset);
  u32 words[4 * count + 4];
#pragma unroll
  for (u32 i = 0; i <= count; ++i) {
    const uint4 vector = around[i];
    memcpy(words + 4 * i, &vector, 16);
  }
#pragma unroll
  for (u32 i = 0; i < 4 * count + 2; ++i) words[i] = (offset & 8) != 0 ? words[i + 2] : words[i];
  if constexpr (alignment < 8) {
#pragma unroll
    for (u32 i = 0; i <= 4 * count; ++i) words[i] = (offset & 4) != 0 ? words[i + 1] : words[i];
  }
  if constexpr (alignment < 4) {
#pragma unroll
    for (u32 i = 0; i < 4 * count; ++i)
      words[i] = __funnelshift_r(words[i], words[i + 1], 8 * offset);
  }
  memcpy(to, words, sizeof to);
}

// `threads` threads copy between any two addresses, and touch nothing beyond either end.
template <u32 threads>
CCCL_RT_INLINE void copy_misaligned(void* to, const void* from, u32 bytes) {
  constexpr u32 kBatch = 2;
  auto* const target = static_cast<char*>(to);
  const auto* const source = static_cast<const char*>(from);
  const u32 head = kMisalignedMargin + -reinterpret_cast<u64>(to) % 16;
  const u32 body = (larger(bytes, head + kMisalignedMargin) - head - kMisalignedMargin) / 16 * 16;
#pragma unroll 1
  for (u32 at = threadIdx.x % threads * 16; at < body; at += kBatch * threads * 16) {
    uint4 loaded[kBatch][1];
#pragma unroll
    for (u32 i = 0; i < kBatch; ++i) {
      // With no branch, the loads are in flight together.
      load_misaligned<1>(loaded[i], source + head + smaller(at + i * threads * 16, body - 16));
    }
#pragma unroll
    for (u32 i = 0; i < kBatch; ++i) {
      const u32 own = at + i * threads * 16;
      if (own < body) *reinterpret_cast<uint4*>(target + head + own) = loaded[i][0];
    }
  }
#pragma unroll 1
  for (u32 i = threadIdx.x % threads; i < bytes - body; i += threads) {
    const u32 at = i < head ? i : i + body;
    target[at] = source[at];
  }
}

}  // namespace cccl_rt
