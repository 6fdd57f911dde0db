// Hands the tiles of long segments from the kernel that finds them to later ones.
#pragma once

#include "device/handoff.cuh"
#include "device/segments.cuh"

namespace cccl_rt {

inline constexpr u64 kNoRoom = ~0ULL;

// Empty if the segment found no room.
CCCL_RT_INLINE Segment segment_of(const Job& job) {
  return {u64{job.start_high} << 32 | job.start_low, u64{job.length_high} << 32 | job.length_low};
}

CCCL_RT_INLINE Job job_of(Segment segment, u32 tile) {
  return {static_cast<u32>(segment.start), static_cast<u32>(segment.length),
          static_cast<u16>(segment.start >> 32), static_cast<u16>(segment.length >> 32), tile};
}

CCCL_RT_INLINE u64 size_of(const JobQueue& queue) { return smaller(*queue.size, queue.capacity); }

// The whole warp calls this, each lane with the tiles of its own segment or with 0. Gives the slot
// of that segment's first job, or kNoRoom.
CCCL_RT_INLINE u64 enqueue(const JobQueue& queue, u64 index, Segment own, u32 tiles) {
  if (!__any_sync(kAllLanes, tiles != 0)) return kNoRoom;
  Sum sum;
  const u64 through = warp_inclusive_scan(u64{tiles}, 32, sum);
  const u64 slot =
      shuffle(lane_id() == 31 ? atomicAdd(queue.size, through) : 0, 31) + through - tiles;
  const bool fits = slot + tiles <= queue.capacity;
  const Job own_job = job_of(fits ? own : Segment{}, count_within(slot, queue.capacity, tiles));
#pragma unroll 1
  for (u32 rest = __ballot_sync(kAllLanes, own_job.tile != 0); rest != 0; rest &= rest - 1) {
    Job job = shuffle(own_job, __ffs(rest) - 1);
    Job* const jobs = queue.jobs + shuffle(slot, __ffs(rest) - 1);
    const u32 count = job.tile;
#pragma unroll 1
    for (job.tile = lane_id(); job.tile < count; job.tile += 32) store_pack(jobs + job.tile, job);
  }
  if (!fits || tiles == 0) return kNoRoom;
  if (queue.owners != nullptr) queue.owners[slot] = index << 16;
  return slot;
}

// First in the kernel that fills the queue. It spares the run a launch that clears.
CCCL_RT_INLINE void open(const Run& run, const DirtyQueue& dirty) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  dirty.queue.size[0] = 0;
  dirty.queue.size[1] = 0;
  __threadfence();
  post(run, dirty.opened, u64{0}, posted_total);
}

// The whole warp calls this before it enqueues.
CCCL_RT_INLINE void await_opening(const Run& run, const DirtyQueue& dirty) {
  if (lane_id() != 31) return;
  u64 nothing;
  await(run, dirty.opened, nothing, 200);
  __threadfence();
}

}  // namespace cccl_rt
