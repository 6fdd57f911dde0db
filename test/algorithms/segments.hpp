// Segmented folds and sorts, checked against plain loops over many layouts.
#pragma once

#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"
#include "support/layout.hpp"

namespace cccl_test {

struct SegmentSetup {
  Setup data;
  cccl_type_enum offset_type = CCCL_INT32;
  Access offsets = Access::pointer;
  bool is_captured = false;  // on the GPU, each run is a graph that is replayed twice
};

// Through iterators wherever they are allowed.
inline constexpr SegmentSetup kThroughIterators{
    {.in = Access::iterator, .out = Access::iterator}, CCCL_UINT64, Access::iterator};

// Calls `run` for each layout, with its number. It returns what was wrong. Stops after five
// failures.
void sweep(const Layouts& layouts, const std::function<std::string(const Layout&, size_t)>& run);

// One build, and each of its run functions on each layout; on large layouts they take turns.
void check_segmented_fold(Target target, Algorithm algorithm, const Fold& fold,
                          const Layouts& layouts, const SegmentSetup& setup = {});

// The order of radix sort, by these bits of each key's image. Its operator stands for the order.
Sort image_sort(cccl_sort_order_t order, cccl_type_enum key, int begin_bit = 0, int end_bit = 64);

// One build, with the patterns of keys taking turns. A radix sort takes layouts of one segment.
class SegmentSorter {
 public:
  SegmentSorter(Target target, Algorithm algorithm, Sort sort, const SegmentSetup& setup = {});
  ~SegmentSorter();

  void check(const Layouts& layouts);
  void check(const Layouts& layouts, const std::vector<Keys>& patterns);
  // For the runs of a radix sort that follow.
  void set_bits(int begin, int end);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// With the algorithm's own layouts.
void check_segmented_fold(Target target, Algorithm algorithm, const Fold& fold, const Scale& scale,
                          const SegmentSetup& setup = {});
void check_segmented_sort(Target target, Algorithm algorithm, const Sort& sort, const Scale& scale,
                          const SegmentSetup& setup = {});

// One segment of each size.
Layouts whole_arrays(const Sizes& sizes);

}  // namespace cccl_test
