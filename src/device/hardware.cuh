// Instructions of newer GPUs, each beside its portable form. Expects kPortable.
#pragma once

#include "device/misaligned.cuh"
#include "device/warp.cuh"

namespace cccl_rt {

inline constexpr bool kHasAsyncCopy = !kPortable && __CUDA_ARCH__ >= 800;

// First in each kernel of a chain. On Hopper the next kernel's launch then overlaps this one.
CCCL_RT_INLINE void follow_previous_kernel() {
  if constexpr (!kPortable && __CUDA_ARCH__ >= 900) {
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
  }
}

CCCL_RT_INLINE u32 shared_address(const void* pointer) {
  return static_cast<u32>(__cvta_generic_to_shared(pointer));
}

using Vector = Blob<16, 16>;

// The widest word that T's alignment allows.
template <class T>
using Unit = Blob<(alignof(T) < 16 ? alignof(T) : 16), (alignof(T) < 16 ? alignof(T) : 16)>;

// `threads` threads copy `count` elements, word by word so that accesses coalesce. Each thread has
// `batch` loads in flight.
template <u32 threads, u32 batch = 4, class T>
CCCL_RT_INLINE void copy_together(T* to, const T* from, u32 count) {
  const u32 units = count * (sizeof(T) / sizeof(Unit<T>));
#pragma unroll 1
  for (u32 at = threadIdx.x % threads; at < units; at += batch * threads) {
    const Unit<T>* const source = reinterpret_cast<const Unit<T>*>(from) + at;
    Unit<T>* const target = reinterpret_cast<Unit<T>*>(to) + at;
    Unit<T> loaded[batch];
#pragma unroll
    for (u32 i = 0; i < batch; ++i) {
      if (at + i * threads < units) loaded[i] = source[i * threads];
    }
#pragma unroll
    for (u32 i = 0; i < batch; ++i) {
      if (at + i * threads < units) target[i * threads] = loaded[i];
    }
  }
}

// Which elements with an alignment below 4 go through copy_misaligned(). Structs take many accesses
// each, and gain in any kernel. For numbers, its registers slow a select or a sort by 5 to 9%.
enum class Shifted : bool { structs, all };

template <class T, Shifted shifted>
inline constexpr bool is_shifted = alignof(T) < 4 && (shifted == Shifted::all || sizeof(T) > 2);

template <u32 bytes>
CCCL_RT_INLINE void start_copy(u32 to, const char* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
               :
               : "r"(to), "l"(from), "n"(bytes)
               : "memory");
}

// As copy_together, into shared memory, and complete after finish_fetches().
template <u32 threads, Shifted shifted = Shifted::structs, class T>
CCCL_RT_INLINE void fetch_together(T* to, const T* from, u32 count) {
  if constexpr (is_shifted<T, shifted>) {
    copy_misaligned<threads>(to, from, count * sizeof(T));
  } else if constexpr (kHasAsyncCopy && alignof(T) >= 4) {
    constexpr u32 kBytes = sizeof(Unit<T>);
    const u32 first = threadIdx.x % threads * kBytes;
    const u32 end = shared_address(to) + count * sizeof(T);
    const char* source = reinterpret_cast<const char*>(from) + first;
#pragma unroll 1
    for (u32 at = shared_address(to) + first; at < end; at += threads * kBytes) {
      start_copy<kBytes>(at, source);
      source += threads * kBytes;
    }
  } else {
    copy_together<threads, (alignof(T) < 16 ? 8 : 4)>(to, from, count);
  }
}

// One thread fetches one element.
template <class T>
CCCL_RT_INLINE void fetch_one(T* to, const T* from) {
  if constexpr (kHasAsyncCopy && alignof(T) >= 4) {
#pragma unroll
    for (u32 at = 0; at < sizeof(T); at += sizeof(Unit<T>)) {
      start_copy<sizeof(Unit<T>)>(shared_address(to) + at,
                                  reinterpret_cast<const char*>(from) + at);
    }
  } else {
    *to = *from;
  }
}

CCCL_RT_INLINE void finish_fetches() {
  if constexpr (kHasAsyncCopy) asm volatile("cp.async.wait_all;" ::: "memory");
}

// Starts to bring memory into the L2 cache, where the GPU can do that with one instruction.
CCCL_RT_INLINE void prefetch(const void* from, u32 bytes) {
  if constexpr (!kPortable && __CUDA_ARCH__ >= 900) {
    const u64 begin = (__cvta_generic_to_global(from) + 15) / 16 * 16;
    const u64 end = (__cvta_generic_to_global(from) + bytes) / 16 * 16;
    if (begin >= end) return;
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
                 :
                 : "l"(begin), "r"(u32(end - begin)));
  }
}

// For a word of 4, 8 or 16 bytes that the kernel reads once and does not write. Leaving it out of
// the L1 cache gives up to 2% more bandwidth.
template <class W>
CCCL_RT_INLINE W load_streamed(const W* from) {
  W word;
  if constexpr (sizeof word == 4) {
    asm volatile("ld.global.nc.L1::no_allocate.b32 %0, [%1];" : "=r"(word) : "l"(from));
  } else if constexpr (sizeof word == 8) {
    asm volatile("ld.global.nc.L1::no_allocate.b64 %0, [%1];" : "=l"(word) : "l"(from));
  } else {
    asm volatile("ld.global.nc.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
                 : "l"(from));
  }
  return word;
}

// Whether a copy of `bytes` can go in 16-byte vectors.
CCCL_RT_INLINE bool fits_vectors(const void* global, u32 bytes) {
  return (reinterpret_cast<u64>(global) | bytes) % 16 == 0;
}

// Copies out of aligned shared memory, by vectors where `to` allows.
template <u32 threads, Shifted shifted = Shifted::structs, class T>
CCCL_RT_INLINE void deliver_together(T* to, const T* from, u32 count) {
  if (fits_vectors(to, count * sizeof(T))) {
    copy_together<threads, 2>(reinterpret_cast<Vector*>(to), reinterpret_cast<const Vector*>(from),
                              count * sizeof(T) / 16);
  } else if constexpr (is_shifted<T, shifted>) {
    copy_misaligned<threads>(to, from, count * sizeof(T));
  } else {
    copy_together<threads>(to, from, count);
  }
}

}  // namespace cccl_rt
