// Applies a function to each position of some inputs, one tile for each block. A thread loads all
// its elements before it stores any, so they are in flight together and the output may be an input.
#pragma once

#include "device/iterators.cuh"
#include "device/warp.cuh"

namespace cccl_rt {

// Tuning has kThreads, kPack (adjacent elements for a thread) and kRows (packs for a thread).
template <class Tuning>
struct Map {
  static constexpr u32 kThreads = Tuning::kThreads;
  static constexpr u32 kTile = kThreads * Tuning::kPack * Tuning::kRows;

  // out[i] = function(i, in[i]...)
  template <class Function, class Out, class... In>
  static CCCL_RT_INLINE void run(u64 n, Function function, const Out& out, const In&... in) {
    constexpr u32 kPack = Tuning::kPack;
    const u64 first = u64{blockIdx.x} * kTile;
    const u32 count = count_within(first, n, kTile);
    u32 done = 0;
    if (is_aligned(out) && (is_aligned(in) && ...)) {
      map_rows<kPack, Tuning::kRows>(first, count / kPack, function, out, in...);
      done = count / kPack * kPack;
    }
    // Pointers that are aligned only to their elements, and the end of the last tile.
    if constexpr (kPack > 1 || has_vectors<Out> || (has_vectors<In> || ...)) {
      constexpr u32 kRows = smaller<u32>(kPack * Tuning::kRows, 8);
#pragma unroll 1
      for (; done < count; done += kRows * kThreads) {
        map_rows<0, kRows>(first + done, count - done, function, out, in...);
      }
    }
  }

 private:
  // A pack length of 0 stands for single elements with no more than their own alignment.
  template <class T>
  struct Single {
    T at[1];
  };
  template <class Iterator, u32 pack>
  using PackOf = Either<pack == 0, Single<typename Iterator::Value>,
                        Pack<typename Iterator::Value, larger(pack, 1U)>>;

  template <class Iterator>
  static constexpr bool has_vectors = Iterator::is_pointer &&
                                      alignof(PackOf<Iterator, Tuning::kPack>) >
                                          alignof(typename Iterator::Value);

  template <class Iterator>
  static CCCL_RT_INLINE bool is_aligned(const Iterator& iterator) {
    if constexpr (has_vectors<Iterator>) {
      return reinterpret_cast<u64>(iterator.data) % alignof(PackOf<Iterator, Tuning::kPack>) == 0;
    }
    return true;
  }

  template <class Iterator, u32 pack, u32 rows>
  struct Loaded {
    static constexpr u32 kLength = larger(pack, 1U);
    PackOf<Iterator, pack> row[rows];

    CCCL_RT_INLINE Loaded(const Iterator& in, u64 first, u32 packs) {
#pragma unroll
      for (u32 r = 0; r < rows; ++r) {
        const u32 at = r * kThreads + threadIdx.x;
        if (at >= packs) continue;
        if constexpr (Iterator::is_pointer) {
          row[r] = load_pack<PackOf<Iterator, pack>>(in.data + first + at * kLength);
        } else {
#pragma unroll
          for (u32 i = 0; i < kLength; ++i) row[r].at[i] = in.read(first + at * kLength + i);
        }
      }
    }

    CCCL_RT_INLINE const auto& at(u32 r, u32 i) const { return row[r].at[i]; }
  };

  // A function with a narrow result may need little of a wide element, so it reads that in place.
  template <class T, u32 pack, u32 rows>
  requires is_rolled<T>
  struct Loaded<Pointer<T>, pack, rows> {
    const T* own;

    CCCL_RT_INLINE Loaded(const Pointer<T>& in, u64 first, u32)
        : own(in.data + first + threadIdx.x) {}
    CCCL_RT_INLINE const T& at(u32 r, u32) const { return own[r * kThreads]; }
  };

  template <u32 pack, u32 rows, class Function, class Out, class... In>
  static CCCL_RT_INLINE void map_rows(u64 first, u32 packs, Function& function, const Out& out,
                                      const In&... in) {
    store_rows<pack, rows>(first, packs, function, out,
                           Loaded<In, pack, rows>(in, first, packs)...);
  }

  template <u32 pack, u32 rows, class Function, class Out, class... Inputs>
  static CCCL_RT_INLINE void store_rows(u64 first, u32 packs, Function& function, const Out& out,
                                        const Inputs&... loaded) {
    constexpr u32 kLength = larger(pack, 1U);
#pragma unroll
    for (u32 r = 0; r < rows; ++r) {
      const u32 at = r * kThreads + threadIdx.x;
      if (at >= packs) continue;
      PackOf<Out, pack> results;
#pragma unroll
      for (u32 i = 0; i < kLength; ++i) {
        const u64 index = first + at * kLength + i;
        results.at[i] = function(index, loaded.at(r, i)...);
        if constexpr (!Out::is_pointer) out.write(index, results.at[i]);
      }
      if constexpr (Out::is_pointer) store_pack(out.data + first + at * kLength, results);
    }
  }
};

}  // namespace cccl_rt
