// Each block counts a stretch of the samples in shared memory, and then adds its counts to the
// output. With more bins than fit there, shared memory is a direct-mapped cache in front of the
// output: a slot belongs to the first bin that asks for it, which a frequent bin is likely to be.
#pragma once

#include "algorithms/histogram/args.cuh"
#include "device/hardware.cuh"
#include "device/iterators.cuh"

namespace cccl_rt {

using Samples = type_of::d_samples;
using Counters = type_of::d_output_histograms;
using Count = Word<sizeof(Counters::Value)>;
inline constexpr u32 kThreads = Tuning::kThreads;
inline constexpr u32 kLoads = Tuning::kLoads;  // in flight for a thread
inline constexpr u32 kSharedBins = 12000 - (kMarksElements ? sizeof marked_elements / 4 : 0);
inline constexpr u32 kCacheSlots = 4096;
inline constexpr u32 kFreeSlot = ~0U;

// Calls visit(sample) for the samples from `begin` to `end`, counted without padding.
template <class Visit>
CCCL_RT_INLINE void visit_singly(const Samples& samples, const HistogramArgs& args, u64 begin,
                                 u64 end, Visit visit) {
  u64 at = begin + threadIdx.x;
  if constexpr (!Samples::is_pointer && !Samples::can_fail) {
    constexpr u32 kReads = sizeof(Samples::Value) <= 4 ? 8 : 4;
#pragma unroll 1
    for (; args.rows == 1 && at + (kReads - 1) * kThreads < end; at += kReads * kThreads) {
      Samples::Value loaded[kReads];
#pragma unroll
      for (u32 i = 0; i < kReads; ++i) loaded[i] = samples.read(at + i * kThreads);
#pragma unroll
      for (u32 i = 0; i < kReads; ++i) visit(loaded[i]);
    }
  }
  if (at >= end) return;
  u64 column = at % args.row_length;
  u64 position = at / args.row_length * args.row_stride + column;
  const u64 columns = kThreads % args.row_length;
  const u64 step = kThreads / args.row_length * args.row_stride + columns;
#pragma unroll 1
  for (; at < end; at += 4 * kThreads) {
    Samples::Value loaded[4];
#pragma unroll
    for (u32 i = 0; i < 4; ++i) {
      if (at + i * kThreads < end) loaded[i] = samples.read(position);
      position += step;
      column += columns;
      if (column >= args.row_length) {
        column -= args.row_length;
        position += args.row_stride - args.row_length;
      }
    }
#pragma unroll
    for (u32 i = 0; i < 4; ++i) {
      if (at + i * kThreads < end) visit(loaded[i]);
    }
  }
}

// The same for this block's samples, by 16-byte vectors as far as possible.
template <class Input, class Visit>
CCCL_RT_INLINE void visit_samples(const Input& samples, const HistogramArgs& args, u64 per_block,
                                  Visit visit) {
  u64 begin = blockIdx.x * per_block;
  u64 end = smaller(begin + per_block, args.rows * args.row_length);
  if constexpr (Input::is_pointer) {
    using Value = typename Input::Value;
    constexpr u32 kPack = kPackLength<Value>;
    using Loaded = Pack<Value, kPack>;
    if (args.rows == 1) {
      const u32 head = count_within(
          begin, end, -reinterpret_cast<u64>(samples.data + begin) % 16 / sizeof(Value));
      if (threadIdx.x < head) visit(samples.read(begin + threadIdx.x));
      begin += head;
      const auto packs = static_cast<u32>((end - begin) / kPack);
      const auto* const from = reinterpret_cast<const Loaded*>(samples.data + begin);
#pragma unroll 1
      for (u32 at = threadIdx.x; at < packs; at += kLoads * kThreads) {
        uint4 loaded[kLoads];
#pragma unroll
        for (u32 i = 0; i < kLoads; ++i) {
          if (at + i * kThreads < packs) loaded[i] = load_pack<uint4>(from + at + i * kThreads);
        }
#pragma unroll
        for (u32 i = 0; i < kLoads; ++i) {
          if (at + i * kThreads >= packs) break;
          const auto pack = bit_cast<Loaded>(loaded[i]);
#pragma unroll
          for (u32 j = 0; j < kPack; ++j) visit(pack.at[j]);
        }
      }
      begin += u64{packs} * kPack;
    }
  }
  visit_singly(samples, args, begin, end, visit);
}

extern "C" __global__ void __launch_bounds__(kThreads)
    cccl_rt_clear_bins(Run, HistogramArgs args, Counters counters) {
  follow_previous_kernel();
  const u32 bin = blockIdx.x * kThreads + threadIdx.x;
  if (bin < args.levels.bins) counters.data[bin] = 0;
}

extern "C" __global__ void __launch_bounds__(kThreads, Tuning::kMinBlocks)
    cccl_rt_count_bins(Run run, HistogramArgs args, Counters counters, Samples samples,
                       u64 per_block) {
  __shared__ u32 counts[kSharedBins];
  watch(run, false);
  auto* const totals = reinterpret_cast<Count*>(counters.data);
  const Binning<Common> binning(args.levels);
  const u32 bins = args.levels.bins;
  const bool fits = bins < kSharedBins;
  u32* const owners = counts + kCacheSlots;
  const u32 slots = fits ? bins : kCacheSlots;
  for (u32 i = threadIdx.x; i < slots; i += kThreads) {
    counts[i] = 0;
    if (!fits) owners[i] = kFreeSlot;
  }
  sync_block();
  if (fits) {
    // Dropped samples count in one further slot, which saves a branch.
    visit_samples(samples, args, per_block, [&](Samples::Value sample) {
      atomicAdd(counts + binning(convert<Common>(sample)), 1);
    });
    follow_previous_kernel();
  } else {
    follow_previous_kernel();
    visit_samples(samples, args, per_block, [&](Samples::Value sample) {
      const u32 bin = binning(convert<Common>(sample));
      if (bin == bins) return;
      const u32 slot = (bin ^ bin >> 12 ^ bin >> 24) % kCacheSlots;
      u32 owner = static_cast<volatile u32*>(owners)[slot];
      if (owner == kFreeSlot) owner = atomicCAS(owners + slot, kFreeSlot, bin);
      if (owner == bin || owner == kFreeSlot) {
        atomicAdd(counts + slot, 1);
      } else {
        atomicAdd(totals + bin, Count{1});
      }
    });
  }
  sync_block();
  for (u32 i = threadIdx.x; i < slots; i += kThreads) {
    if (counts[i] != 0) atomicAdd(totals + (fits ? i : owners[i]), Count{counts[i]});
  }
}

}  // namespace cccl_rt
