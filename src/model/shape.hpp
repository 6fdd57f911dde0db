// The sizes of a run, beyond its number of items.
#pragma once

#include <cstdint>

namespace cccl_c {

struct Shape {
  uint64_t count = 0;  // of segments, bins or values to search for
  // Equal segments: element i of segment s is at (s / inner * length + i) * inner + s % inner.
  uint64_t length = 0;
  uint64_t inner = 1;
  // The number of items was not passed, and is 0. Only the offsets say how far the input goes.
  bool is_open = false;
  bool may_overwrite = false;  // the inputs are scratch memory too

  [[nodiscard]] uint64_t outer() const { return inner != 0 ? count / inner : 0; }

  // Refuses sizes whose products pass the limit.
  static Shape of_equal_segments(uint64_t outer, uint64_t length, uint64_t inner);
};

}  // namespace cccl_c
