// Folds segments of wide elements whose lengths only a kernel sees. A short one takes a lane, a
// medium one a warp, and a long one a warp for each of its pieces, in later launches.
//
// A `List` has count(), get(index, segment), which gives false for one to leave out, and
// mark(index).
#pragma once

#include "device/job_queue.cuh"
#include "device/wide/lanes.cuh"

namespace cccl_rt {

// The caller's offsets.
struct OffsetList {
  Segments segments;

  CCCL_RT_INLINE u64 count() const { return segments.args.count; }
  CCCL_RT_INLINE bool get(u64 index, Segment& segment) const {
    return segments.check(index, segments.read(index), segment);
  }
  static CCCL_RT_INLINE SegmentMark mark(u64 index) { return SegmentMark::of(index); }
};

template <class Lanes, class List>
struct Ragged {
  static constexpr u32 kLanes = Lanes::kLanes;
  static constexpr u32 kLongestForLane = larger(4 * kLanes, 16U);
  static constexpr u32 kBusyWarps = 2048;  // before one takes several segments at a time

  const Run& run;
  const RaggedArgs& args;
  List list;

  // Or 0, for a segment that is not long.
  static CCCL_RT_INLINE u32 pieces_of(Segment segment) {
    const u64 pieces = smaller<u64>(segment.length / (kPieceRun * kLanes), kMostWidePieces);
    return pieces > 1 ? pieces : 0;
  }

  CCCL_RT_INLINE bool is_queue_full() const {
    return *args.pieces.queue.size > args.pieces.queue.capacity;
  }

  CCCL_RT_INLINE void start() const {
    follow_previous_kernel();
    if (args.phase == Phase::segments) open(run, args.pieces);
    watch<kWideThreads>(run, true);
  }

  // Calls work(index, stretch, group, exists) with the whole warp. In the first phase that is for
  // all but the long segments, and on overflow for just those.
  template <class Work>
  CCCL_RT_INLINE void for_each_segment(Work work) const {
    const u64 count = list.count();
    const u32 batch = smaller<u64>(count / kBusyWarps + 1, kLanes);
#pragma unroll 1
    for (u64 first = u64{blockIdx.x} * batch; first < count; first += u64{gridDim.x} * batch) {
      Segment own{};
      bool exists =
          lane_id() < count_within(first, count, batch) && list.get(first + lane_id(), own);
      sync_warp();
      const u32 pieces = pieces_of(own);
      if (args.phase == Phase::segments && __any_sync(kAllLanes, pieces != 0)) {
        await_opening(run, args.pieces);
        enqueue(args.pieces.queue, first + lane_id(), own, pieces);
      }
      exists &= (pieces == 0) == (args.phase == Phase::segments);
      const bool is_short = exists && own.length <= kLongestForLane;

      // The short ones together, and then the others in turn.
      u32 others = __ballot_sync(kAllLanes, exists && !is_short);
#pragma unroll 1
      for (bool together = __any_sync(kAllLanes, is_short); together || others != 0;) {
        const u32 owner = together ? lane_id() : __ffs(others) - 1;
        const Segment segment = shuffle(own, owner);
        const bool works = !together || is_short;
        mark_thread_range<kWideThreads>({segment.start, segment.end(), list.mark(first + owner)});
        work(first + owner, Stretch{segment.start, works ? segment.length : 0},
             together ? 1 : kLanes, works);
        if (!together) others &= others - 1;
        together = false;
      }
    }
  }

  // A piece of the input, or in the phase for totals, all of a segment's.
  struct Task {
    u64 index;  // of the segment
    u64 slot;
    bool is_first;
    Stretch stretch;
    void* buffer;  // that the stretch lies in; null for the input
  };

  // Calls work(task) with the whole warp.
  template <class Work>
  CCCL_RT_INLINE void for_each_task(bool marks_from_start, Work work) const {
    const JobQueue& queue = args.pieces.queue;
    const u64 size = is_queue_full() ? 0 : *queue.size;
    const bool of_totals = args.phase == Phase::totals;
#pragma unroll 1
    for (u64 slot = blockIdx.x; slot < size; slot += gridDim.x) {
      const auto job = load_pack<Job>(queue.jobs + slot);
      if (of_totals && job.tile != 0) continue;
      const Segment segment = segment_of(job);
      const u32 pieces = pieces_of(segment);
      // With a rounded length, the last piece would get the remainders of all the others.
      const auto begin_of = [&](u32 piece) {
        return piece == pieces ? segment.end()
                               : segment.start + segment.length / 16 * piece / pieces * 16;
      };
      const u64 begin = begin_of(job.tile);
      const u64 end = begin_of(of_totals ? pieces : job.tile + 1);
      const u64 index = queue.owners[slot - job.tile] >> 16;
      mark_thread_range<kWideThreads>(
          {marks_from_start ? segment.start : begin, end, list.mark(index)});
      const Stretch stretch{of_totals ? slot : begin, of_totals ? pieces : end - begin};
      work(Task{index, slot, job.tile == 0, stretch, of_totals ? args.totals : nullptr});
    }
  }

  // Which segments find room in a full queue depends on timing, so
  // then none uses it.
  template <class Op, class In, class Out, class T>
  CCCL_RT_INLINE void fold_segments(Op& op, const In& in, const Out& out, const T* init) const {
    start();
    if (args.phase == Phase::overflow && !is_queue_full()) return;
    Lanes::use(op, [&](Lanes& lanes) {
      for_each_segment([&](u64 index, Stretch stretch, u32 group, bool exists) {
        lanes.template fold<In, Out>({in}, stretch, group, {exists ? init : nullptr}, {out}, index);
      });
    });
  }

  // Each into its total, or the totals into the output.
  template <class Op, class In, class Out, class T>
  CCCL_RT_INLINE void fold_pieces(Op& op, const In& in, const Out& out, const T* init) const {
    start();
    Lanes::use(op, [&](Lanes& lanes) {
      for_each_task(false, [&](const Task& task) {
        const bool ends = task.buffer != nullptr;
        lanes.template fold<In, Out>({in, task.buffer}, task.stretch, kLanes,
                                     {ends ? init : nullptr}, {out, ends ? nullptr : args.totals},
                                     ends ? task.index : task.slot);
      });
    });
  }
};

}  // namespace cccl_rt
