// Barriers, shuffles, and reductions and scans across a warp. All keep operands in order and apply
// the operator to the first `count` lanes only.
#pragma once

#include "device/failure.cuh"
#include "device/values.cuh"

namespace cccl_rt {

inline constexpr u32 kAllLanes = ~0U;

CCCL_RT_INLINE u32 lane_id() { return threadIdx.x % 32; }
CCCL_RT_INLINE u32 warp_id() { return threadIdx.x / 32; }
// The same, but the compiler knows that a branch on it keeps the warp together.
CCCL_RT_INLINE u32 uniform_warp_id() { return __shfl_sync(kAllLanes, warp_id(), 0); }

// How many of the `length` elements from `begin` lie before `end`.
template <class Index>
CCCL_RT_INLINE u32 count_within(Index begin, Index end, u32 length) {
  return begin < end ? static_cast<u32>(smaller<Index>(end - begin, length)) : 0;
}

// Cheaper than reading the block's flag. A missing lane is taken to have failed, so none may return
// before the last shuffle or sync_warp() of its warp.
CCCL_RT_INLINE void stop_if_lane_failed() {
  if (kChecked && __ballot_sync(kAllLanes, true) != kAllLanes) exit_thread();
}

CCCL_RT_INLINE void sync_warp() {
  __syncwarp();
  stop_if_lane_failed();
}

CCCL_RT_INLINE void sync_block() {
  __syncthreads();
  stop_if_block_failed();
}

// A value as words of type W, the last of which it may not fill.
template <class W, class T>
struct Words {
  static constexpr u32 kCount = (sizeof(T) + sizeof(W) - 1) / sizeof(W);
  static constexpr u32 kLastBytes = sizeof(T) - (kCount - 1) * sizeof(W);

  static CCCL_RT_INLINE void copy(void* to, const void* from, u32 i) {
    i + 1 < kCount ? memcpy(to, from, sizeof(W)) : memcpy(to, from, kLastBytes);
  }
  static CCCL_RT_INLINE W get(const T& value, u32 i) {
    W word = 0;
    copy(&word, reinterpret_cast<const char*>(&value) + i * sizeof(W), i);
    return word;
  }
  static CCCL_RT_INLINE void set(T& value, u32 i, W word) {
    copy(reinterpret_cast<char*>(&value) + i * sizeof(W), &word, i);
  }
};

// A lane past 31 counts modulo 32.
template <class T>
CCCL_RT_INLINE T shuffle(const T& value, u32 from_lane) {
  using Parts = Words<u32, T>;
  T moved;
#pragma unroll
  for (u32 i = 0; i < Parts::kCount; ++i) {
    Parts::set(moved, i, __shfl_sync(kAllLanes, Parts::get(value, i), from_lane));
  }
  stop_if_lane_failed();
  return moved;
}

template <class T>
inline constexpr u32 kShuffleUnroll = sizeof(T) <= 16 ? 5 : 1;

// The result is in lane 0.
template <u32 most_unrolled = 5, class T, class Op>
CCCL_RT_INLINE T warp_reduce(T value, u32 count, Op& op) {
  constexpr u32 kUnroll = smaller(most_unrolled, kShuffleUnroll<T>);
#pragma unroll kUnroll
  for (u32 distance = 1; distance < 32; distance *= 2) {
    const T right = shuffle(value, lane_id() + distance);
    if (lane_id() + distance < count) value = op(value, right);
  }
  return value;
}

// The same, with only the steps that `count` needs. That is for a short input, whose time is all
// latency and the fetching of instructions.
template <class T, class Op>
CCCL_RT_INLINE T warp_reduce_few(T value, u32 count, Op& op) {
#pragma unroll 1
  for (u32 distance = 1; distance < count; distance *= 2) {
    const T right = shuffle(value, lane_id() + distance);
    if (lane_id() + distance < count) value = op(value, right);
  }
  return value;
}

template <class T, class Op>
CCCL_RT_INLINE T warp_inclusive_scan(T value, u32 count, Op& op) {
#pragma unroll kShuffleUnroll < T>
  for (u32 distance = 1; distance < 32; distance *= 2) {
    const T left = shuffle(value, lane_id() - distance);
    if (lane_id() >= distance && lane_id() < count) value = op(left, value);
  }
  return value;
}

// A left fold that needs no identity.
template <class T>
struct Accumulator {
  T value;
  bool started = false;

  template <class Op>
  CCCL_RT_INLINE void add(const T& next, Op& op) {
    if (started) {
      value = op(value, next);
    } else {
      value = next;
    }
    started = true;
  }
};

// `count` adjacent elements that move in one access, if they fill a word of up to 16 bytes.
template <class T, u32 count>
struct alignas(16 % (count * sizeof(T)) == 0 ? count * sizeof(T) : alignof(T)) Pack {
  T at[count];
};

// What a pack moves as. Left to itself, the compiler may copy it element by element.
template <class P>
using WordFor = Either<sizeof(P) != alignof(P) || (sizeof(P) > 16), P,
                       Either<sizeof(P) == 16, uint4, Word<sizeof(P)>>>;

template <class P>
CCCL_RT_INLINE P load_pack(const void* from) {
  if constexpr (same<WordFor<P>, P>) {
    return *static_cast<const P*>(from);
  } else {
    const WordFor<P> word = *static_cast<const WordFor<P>*>(from);
    return bit_cast<P>(word);
  }
}

template <class P>
CCCL_RT_INLINE void store_pack(void* to, const P& pack) {
  if constexpr (same<WordFor<P>, P>) {
    *static_cast<P*>(to) = pack;
  } else {
    *static_cast<WordFor<P>*>(to) = bit_cast<WordFor<P>>(pack);
  }
}

// As many elements as one 16-byte access holds, if they fill it; otherwise one.
template <class T>
inline constexpr u32 kPackLength = 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;

}  // namespace cccl_rt
