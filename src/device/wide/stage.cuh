// Shared memory in which each lane of a warp has a row of wide elements. The whole warp moves them
// in and out word by word, so accesses coalesce wherever in global memory a lane works.
#pragma once

#include "device/hardware.cuh"
#include "device/iterators.cuh"
#include "device/wide/args.cuh"

namespace cccl_rt {

// Elements first, first + stride, and so on. All lanes have the same stride.
struct Stretch {
  u64 first;
  u64 count;
  u64 stride = 1;
};

// The first `lanes` lanes each have room for `items` elements that move, and `spares` that do not.
template <u32 size, u32 alignment, u32 lanes, u32 items, u32 spares = 0>
class Stage {
 public:
  template <class T>
  CCCL_RT_INLINE T* slot(u32 i, u32 lane = lane_id()) {
    return reinterpret_cast<T*>(bytes_ + lane * kRowBytes + i * size);
  }

  // The whole warp calls these two, each lane with up to `items` elements of its own.
  template <class T>
  CCCL_RT_INLINE void fetch(const T* data, Stretch own) {
    move<true>(const_cast<T*>(data), own);
    finish_fetches();
    sync_warp();
  }
  template <class T>
  CCCL_RT_INLINE void deliver(T* data, Stretch own) {
    move<false>(data, own);
    sync_warp();
  }

 private:
  static constexpr u32 kPieceBytes = items * size;
  static constexpr bool kHasVectors = kPieceBytes % 16 == 0;
  // An odd number of these keeps the lanes on different banks.
  static constexpr u32 kUnit = larger(alignment, kHasVectors ? 16U : 4U);
  static constexpr u32 kRowBytes = (ceil_div((items + spares) * size, kUnit) | 1) * kUnit;

  template <bool is_inward, class T>
  CCCL_RT_INLINE void move(T* data, Stretch own) {
    sync_warp();
    char* const base = reinterpret_cast<char*>(data);
    if constexpr (kHasVectors && alignof(T) < 16) {
      const bool fits =
          fits_vectors(data + own.first, own.count * size) && (size % 16 == 0 || own.stride == 1);
      if (__all_sync(kAllLanes, fits || own.count == 0)) {
        return move_words<is_inward, Vector>(base, own);
      }
    }
    move_words<is_inward, Unit<T>>(base, own);
  }

  template <bool is_inward, class W>
  CCCL_RT_INLINE void move_words(char* base, Stretch own) {
    constexpr u32 kWords = kPieceBytes / sizeof(W);
    constexpr u32 kBatch = sizeof(W) < 4 ? 8 : 4;  // in flight together
    constexpr bool kIsAsync = is_inward && kHasAsyncCopy && sizeof(W) >= 4;
    const u32 words = (32 - __clz(__ballot_sync(kAllLanes, own.count != 0))) * kWords;
    const u64 packed = own.first * size << 8 | own.count;
    const u64 gap = (own.stride - 1) * size;
#pragma unroll 1
    for (u32 done = 0; done < words; done += 32 * kBatch) {
      W loaded[kBatch];
      W* targets[kBatch];
      bool exists[kBatch];
#pragma unroll
      for (u32 i = 0; i < kBatch; ++i) {
        const u32 word = done + 32 * i + lane_id();
        const u32 owner = word / kWords;
        const u32 byte = word % kWords * sizeof(W);
        const u64 its = __shfl_sync(kAllLanes, packed, owner);
        char* const global = base + (its >> 8) + byte + (items > 1 ? byte / size * gap : 0);
        char* const shared = bytes_ + owner * kRowBytes + byte;
        exists[i] = word < words && byte < static_cast<u8>(its) * size;
        targets[i] = reinterpret_cast<W*>(is_inward ? shared : global);
        if constexpr (kIsAsync) {
          if (exists[i]) start_copy<sizeof(W)>(shared_address(shared), global);
        } else {
          if (exists[i]) loaded[i] = load_pack<W>(is_inward ? global : shared);
        }
      }
#pragma unroll
      for (u32 i = 0; i < kBatch; ++i) {
        if (!kIsAsync && exists[i]) store_pack(targets[i], loaded[i]);
      }
    }
  }

  static_assert(items < 256 && lanes <= 32);
  alignas(kUnit) char bytes_[lanes * kRowBytes];
};

}  // namespace cccl_rt
