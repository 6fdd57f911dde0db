// Launches the kernel that reads segments (device/segments.cuh), and makes room for its queues.
#pragma once

#include "device/segment_args.cuh"
#include "launch/backend.hpp"

namespace cccl_c {

// Goes before the kernels' source.
std::string segments_preamble(const Spec& spec);

// The most elements that a segment can have, from the counts alone.
uint64_t longest_segment(const Spec& spec, const Call& call);

// How the segments are spread over the warps. Results do not depend on it.
struct Batches {
  cccl_rt::SegmentArgs args;
  uint64_t blocks;

  // A warp can work on `at_once` elements together.
  static Batches of(const Spec& spec, const Call& call, uint64_t at_once);
};

// A run must forget the stamp at `opened`.
inline cccl_rt::DirtyQueue take_dirty_queue(Arena& arena, uint64_t capacity) {
  auto* const opened = arena.take<cccl_rt::Cell>(1);
  return {{.jobs = arena.take<cccl_rt::Job>(capacity),
           .size = arena.take<cccl_rt::u64>(2),
           .capacity = capacity,
           .owners = arena.take<cccl_rt::u64>(capacity)},
          opened};
}

}  // namespace cccl_c
