// Instructions of newer GPUs, each beside its portable form. Expects kPortable.
#pragma once

#include "kernels/warp.cuh"

namespace cccl_rt {

inline constexpr bool kHasAsyncCopy = !kPortable && __CUDA_ARCH__ >= 800;
inline constexpr bool kHasBulkCopy = !kPortable && __CUDA_ARCH__ >= 900;

// First in each kernel of a chain. On Hopper the next kernel's launch then overlaps this one.
CCCL_RT_INLINE void follow_previous_kernel() {
  if constexpr (!kPortable && __CUDA_ARCH__ >= 900) {
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
  }
}

CCCL_RT_INLINE u32 shared_address(const void* pointer) {
  return static_cast<u32>(__cvta_generic_to_shared(pointer));
}

// The widest word that T's alignment allows.
template <class T>
using Unit = Blob<(alignof(T) < 16 ? alignof(T) : 16), (alignof(T) < 16 ? alignof(T) : 16)>;

// `threads` threads copy `count` elements, word by word so that accesses coalesce.
template <u32 threads, class T>
CCCL_RT_INLINE void copy_together(T* to, const T* from, u32 count) {
  const u32 units = count * (sizeof(T) / sizeof(Unit<T>));
#pragma unroll 4
  for (u32 i = threadIdx.x % threads; i < units; i += threads) {
    reinterpret_cast<Unit<T>*>(to)[i] = reinterpret_cast<const Unit<T>*>(from)[i];
  }
}

// The same into shared memory, complete after finish_fetches().
template <u32 threads, class T>
CCCL_RT_INLINE void fetch_together(T* to, const T* from, u32 count) {
  if constexpr (kHasAsyncCopy && alignof(T) >= 4) {
    constexpr u32 kBytes = sizeof(Unit<T>);
    const u32 first = threadIdx.x % threads * kBytes;
    const u32 end = shared_address(to) + count * sizeof(T);
    const char* source = reinterpret_cast<const char*>(from) + first;
#pragma unroll 2
    for (u32 at = shared_address(to) + first; at < end; at += threads * kBytes) {
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                   :
                   : "r"(at), "l"(source), "n"(kBytes)
                   : "memory");
      source += threads * kBytes;
    }
  } else {
    copy_together<threads>(to, from, count);
  }
}

CCCL_RT_INLINE void finish_fetches() {
  if constexpr (kHasAsyncCopy) asm volatile("cp.async.wait_all;" ::: "memory");
}

using Vector = Blob<16, 16>;

// A warp copies aligned vectors into shared memory, once for each `barrier`.
CCCL_RT_INLINE void warp_load(void* to, const void* from, u32 bytes, u64& barrier) {
  if constexpr (kHasBulkCopy && (CCCL_RT_BULK & 1)) {
    if (lane_id() == 0) {
      asm volatile(
          "mbarrier.init.shared.b64 [%0], 1;"
          "fence.proxy.async.shared::cta;"
          "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %3;"
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], %3, [%0];"
          :
          : "r"(shared_address(&barrier)), "r"(shared_address(to)), "l"(from), "r"(bytes)
          : "memory");
    }
    __syncwarp();
    for (u32 done = 0; done == 0;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
          : "=r"(done)
          : "r"(shared_address(&barrier))
          : "memory");
    }
  } else {
    fetch_together<32>(static_cast<Vector*>(to), static_cast<const Vector*>(from), bytes / 16);
    finish_fetches();
  }
}

// A warp copies aligned vectors that its lanes have just written out of shared memory.
CCCL_RT_INLINE void warp_store(void* to, const void* from, u32 bytes) {
  if constexpr (kHasBulkCopy && (CCCL_RT_BULK & 2)) {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    sync_warp();
    if (lane_id() == 0) {
      asm volatile(
          "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
          "cp.async.bulk.commit_group;"
          "cp.async.bulk.wait_group.read 0;"
          :
          : "l"(to), "r"(shared_address(from)), "r"(bytes)
          : "memory");
    }
  } else {
    sync_warp();
    copy_together<32>(static_cast<Vector*>(to), static_cast<const Vector*>(from), bytes / 16);
  }
}

}  // namespace cccl_rt
