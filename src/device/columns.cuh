// Equal segments that are the columns of an array. Neighbouring threads take neighbouring columns,
// so their accesses coalesce with no transposed copy.
#pragma once

#include "device/chunk.cuh"
#include "device/hardware.cuh"
#include "device/iterators.cuh"

namespace cccl_rt {

// An array that the kernel reads once and does not write.
template <class T>
struct Streamed {
  using Value = T;
  static constexpr bool is_possible = same<WordFor<T>, u32> || same<WordFor<T>, u64>;
  const T* data;

  CCCL_RT_INLINE T read(u64 index) const {
    return bit_cast<T>(load_streamed(reinterpret_cast<const WordFor<T>*>(data + index)));
  }
};

// A thread's chunk.
template <class Operand>
struct ColumnChunk : Chunk {
  static constexpr u32 kLoads = sizeof(Operand) <= 4 ? 16 : sizeof(Operand) <= 16 ? 8 : 1;

  CCCL_RT_INLINE explicit ColumnChunk(const ColumnArgs& args)
      : Chunk(args, u64{blockIdx.x} * blockDim.x + threadIdx.x) {}

  CCCL_RT_INLINE void mark(const ColumnArgs& args, bool are_own) const {
    mark_thread_range<kColumnThreads>(range(args, are_own));
  }

  // Calls visit(values, count, position) with up to kLoads rows, which are in flight together.
  template <class Input, class Visit>
  CCCL_RT_INLINE void for_each_batch(const Input& in, Visit visit) const {
    u64 at = position;
    const auto batch = [&](u32 count) {
      typename Input::Value values[kLoads];
#pragma unroll
      for (u32 i = 0; i < kLoads; ++i) {
        if (i % 4 == 0 && i >= count) break;
        if (i < count) values[i] = in.read(at + i * stride);
      }
      visit(values, count, at);
    };
    if constexpr (kChecked) {
      // Given a constant count, the compiler moves each load behind the previous check for a throw.
#pragma unroll 1
      for (u64 row = 0; row < rows; row += kLoads, at += kLoads * stride) {
        batch(count_within(row, rows, kLoads));
      }
    } else {
#pragma unroll 1
      for (u64 left = rows / kLoads; left != 0; --left, at += kLoads * stride) batch(kLoads);
      if (rows % kLoads != 0) batch(rows % kLoads);
    }
  }

  template <class Input, class Op>
  CCCL_RT_INLINE Accumulator<Operand> fold(const Input& in, Op& op) const {
    Accumulator<Operand> sum;
    for_each_batch(in, [&](const auto& values, u32 count, u64) {
      Operand batch = convert<Operand>(values[0]);
#pragma unroll
      for (u32 i = 1; i < kLoads; ++i) {
        if (i % 4 == 0 && i >= count) break;
        if (i < count) batch = op(batch, convert<Operand>(values[i]));
      }
      sum.add(batch, op);
    });
    return sum;
  }

  template <class Input, class Op>
  CCCL_RT_INLINE Accumulator<Operand> fold_input(const Input& in, Op& op) const {
    using Stream = Streamed<typename Input::Value>;
    if constexpr (Input::is_pointer && Stream::is_possible) {
      // Narrow rows share their sectors, and so need the cache.
      if (stride >= 32) return fold(Stream{in.data}, op);
    }
    return fold(in, op);
  }
};

#if !CCCL_RT_HAS_OFFSETS
// Folds each chunk into its total, or after `init` into the output.
extern "C" __global__ void __launch_bounds__(kColumnThreads)
    cccl_rt_fold_columns(Run run, ColumnArgs args, type_of::op op, type_of::d_in in,
                         type_of::d_out out, type_of::init init) {
  using Operand = type_of::init;
  follow_previous_kernel();
  watch<kColumnThreads>(run, true);
  const ColumnChunk<Operand> chunk(args);
  if (chunk.number >= args.threads) return;
  chunk.mark(args, args.values == nullptr);
  Accumulator<Operand> sum;
  if (args.values != nullptr) {
    sum = chunk.fold(Pointer<Operand>{static_cast<Operand*>(args.values)}, op);
  } else {
    sum = chunk.fold_input(in, op);
  }
  if (args.totals != nullptr) {
    static_cast<Operand*>(args.totals)[chunk.number] = sum.value;
    return;
  }
  Accumulator<Operand> result;
  if (args.has_init) result.add(init, op);
  if (sum.started) result.add(sum.value, op);
  store(out, chunk.number, result.value);
}
#endif

}  // namespace cccl_rt
