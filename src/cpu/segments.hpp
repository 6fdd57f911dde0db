// Shares segments among threads by the work in them. Short ones are handed over many at a time,
// longer ones get a task each, and one that is a large part of the job gets all threads.
#pragma once

#include "cpu/task_group.hpp"

namespace cccl_c::cpu {

// Short segments whose elements lie side by side.
struct Stretch {
  uint64_t index;  // of the first segment
  uint64_t begin;  // the position of the first element
  rt::Lines lines;

  [[nodiscard]] uint64_t size() const { return lines.ends[lines.count - 1] * lines.width; }
};

// A longer segment, or `width` neighbouring columns, a row of which fits in a Value.
struct Segment {
  uint64_t index;
  uint64_t begin;
  uint64_t length;
  uint64_t width = 1;
  uint64_t stride = 1;

  [[nodiscard]] Rows rows(const Port& port) const { return {port, begin, width, stride}; }
};

struct SegmentWork {
  uint64_t element_size;
  uint64_t relative_cost = 1;  // to summing an element
  uint64_t room;               // for elements in a stretch, and for segments
  uint64_t longest_short;      // at most `room`
  bool refuses_empty = false;
  Callback<const Stretch&> on_stretch;  // called inside a task
  // Runs its own tasks in this group. It is nested unless no other segment is being worked on.
  Callback<const Segment&, TaskGroup&> on_segment;
};

// Calls one of the two for each of the call's segments, or fails on the first with bad offsets.
// Which one does not depend on the number of threads.
void for_each_segment(const Code& code, const Call& call, const SegmentWork& work,
                      TaskGroup& tasks);
// The same for equal segments of any shape.
void for_each_segment(const Code& code, const Shape& shape, const SegmentWork& work,
                      TaskGroup& tasks);

}  // namespace cccl_c::cpu
