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

  // The one that a loop over the lines was at.
  [[nodiscard]] Segment segment_at(uint64_t cursor) const {
    const uint64_t line = cursor / lines.width;
    const uint64_t first_row = line != 0 ? lines.ends[line - 1] : 0;
    return {index + cursor, begin + first_row * lines.width + cursor % lines.width,
            lines.ends[line] - first_row, 1, lines.width};
  }

  // For a step that folds each line.
  template <class Body>
  void on_lines(Body body) const {
    located(body, [&](uint64_t cursor, Place& place) {
      const Segment segment =
          cursor != kNoCursor ? segment_at(cursor) : Segment{Segment::kWhole, begin, size()};
      segment.locate(0, segment.length, cursor, place);
    });
  }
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
