// How segments lie in an array, and the shapes that tests run through.
#pragma once

#include "support/array.hpp"
#include "support/build.hpp"

namespace cccl_test {

struct Segment {
  [[nodiscard]] size_t at(size_t i) const { return first + i * stride; }

  size_t first;
  size_t length;
  size_t stride = 1;
};
using Segments = std::vector<Segment>;

struct Layout {
  // One after the other, from `first`, with up to `gap` elements after each.
  static Layout of_lengths(std::string name, const std::vector<size_t>& lengths, size_t first = 0,
                           size_t gap = 0);
  static Layout equal(size_t outer, size_t length, size_t inner);

  [[nodiscard]] Segments segments() const;
  [[nodiscard]] bool has_empty_segment() const;
  // The starts and the last end, if each segment ends where the next one starts.
  [[nodiscard]] std::vector<int64_t> boundaries() const;
  // Sets the call's counts.
  void describe(Call& call) const;

  std::string name;
  size_t n = 0;
  std::vector<int64_t> starts;
  std::vector<int64_t> ends;
  bool is_equal = false;
  size_t outer = 1;
  size_t length = 0;
  size_t inner = 1;
};
using Layouts = std::vector<Layout>;

// The size of a sweep.
struct Scale {
  // All that a target needs, for elements of this size. The CPU has no classes of lengths.
  static Scale full(Target target, size_t element_bytes = 4);
  // For builds that differ little from one that runs at full scale.
  static Scale small(Target target, size_t element_bytes = 4);

  size_t longest;  // of class_lengths
  size_t total;    // of a layout of many segments
  size_t huge;     // of one segment that many blocks or threads share
  size_t step;     // one in so many lengths gets a layout to itself
};

// 0 to 40, and the neighbours of 1, 3, 5, 9 and 17 times each power of two. Kernels treat segments
// in classes by length, whose limits are tuning values.
std::vector<size_t> class_lengths(size_t longest);

// Those that the algorithm takes: equal segments, offsets, or for a reduce also overlapping ones.
Layouts layouts_for(Algorithm algorithm, const Scale& scale);

Array integers(cccl_type_enum type, const std::vector<int64_t>& values);

// `before`, with the elements in segments taken from `results`.
Array overlaid(Array before, const Array& results, const Segments& segments);

// Like difference(), but also says in which segments the wrong elements lie, and their lengths.
std::string difference_in_segments(const Array& actual, const Array& expected,
                                   const Segments& segments, bool is_one_for_each = false);

}  // namespace cccl_test
