// What the host passes to the kernels, and how both targets find a sample's bin. Stored builds
// expect this layout (docs/serialization.md).
#pragma once

#include "device/values.cuh"

namespace cccl_rt {

struct Levels {
  u32 bins;
  // For integers. bins / range is `whole` plus `fraction` / 2^64, rounded down.
  u32 whole;
  u64 fraction;
  u64 lower;
  u64 range;
  // For floats. `prescale` is a power of two that keeps the range and the scale finite and normal.
  double low;
  double high;
  double prescale;
  double scale;
};

struct HistogramArgs {
  Levels levels;
  u64 rows;
  u64 row_length;
  u64 row_stride;  // adjacent rows come as one
};

CCCL_RT_INLINE u64 multiply_high(u64 a, u64 b) {
#ifdef __CUDACC__
  return __umul64hi(a, b);
#else
  return static_cast<u64>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

// Gives a sample's bin, or `bins` if it has none. T is u32, u64, float or double. Signed integers
// come as unsigned ones: their distance from the lower bound wraps past the range if it is
// negative.
template <class T, bool = is_float<T>>
struct Binning {
  u32 bins;
  u32 whole;
  u64 fraction;
  T lower;
  T range;

  CCCL_RT_INLINE explicit Binning(const Levels& levels)
      : bins(levels.bins),
        whole(levels.whole),
        fraction(levels.fraction + (levels.range >> 32 == 0)),
        lower(static_cast<T>(levels.lower)),
        range(static_cast<T>(levels.range)) {}

  CCCL_RT_INLINE u32 operator()(T sample) const {
    const T distance = sample - lower;
    u32 bin = static_cast<u32>(distance) * whole;
    if (sizeof(T) == 4 || u64{range} >> 32 == 0) {
      // With the fraction rounded up, the error is below 2^-32 and so below 1 / range.
      const u64 narrow = static_cast<u32>(distance);
      const u64 carry = narrow * static_cast<u32>(fraction) >> 32;
      bin += static_cast<u32>((narrow * static_cast<u32>(fraction >> 32) + carry) >> 32);
    } else {
      bin += static_cast<u32>(multiply_high(distance, fraction));  // at most one too low
      bin += distance * bins - bin * range >= range;
    }
    return distance < range ? bin : bins;
  }
};

template <class T>
struct Binning<T, true> {
  u32 bins;
  T low;
  T high;
  T prescale;
  T scale;

  CCCL_RT_INLINE explicit Binning(const Levels& levels)
      : bins(levels.bins),
        low(static_cast<T>(levels.low)),
        high(static_cast<T>(levels.high)),
        prescale(static_cast<T>(levels.prescale)),
        scale(static_cast<T>(levels.scale)) {}

  CCCL_RT_INLINE u32 operator()(T sample) const {
    if (!(sample >= low && sample < high)) return bins;
    // Rounding can carry a sample just under the upper bound past the last bin.
    return smaller(static_cast<u32>((sample * prescale - low * prescale) * scale), bins - 1);
  }
};

}  // namespace cccl_rt
