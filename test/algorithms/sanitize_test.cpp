// The least that reaches every kernel, for compute-sanitizer: run it on the tag [sanitize].
#include "algorithms/segments.hpp"

using namespace cccl_test;

namespace {

constexpr Setup kIterators{.in = Access::iterator, .out = Access::iterator};

// A segment or a shape in each class of lengths.
Layouts few_layouts(Algorithm algorithm) {
  if (has_offsets(algorithm)) {
    return {Layout::of_lengths("short", std::vector<size_t>(700, 4)),
            Layout::of_lengths(
                "mixed", {0, 1, 7, 20, 33, 100, 300, 1000, 2500, 6000, 20'011, 70'001, 2}, 1, 3)};
  }
  return {Layout::equal(700, 4, 1),    Layout::equal(30, 100, 1), Layout::equal(3, 3000, 1),
          Layout::equal(2, 70'001, 1), Layout::equal(2, 9, 300),  Layout::equal(1, 20'011, 3)};
}

}  // namespace

GPU_TEST("Every fold kernel runs", "[sanitize]") {
  const Fold sum = builtin_fold(CCCL_PLUS, CCCL_INT32);
  check_reduce_and_scan(target, 0, sum, {0, 1, 1000, 70'001, 4'500'007});
  check_reduce_and_scan(target, 1, sum, {1000, 300'007}, {.portable = true});
  check_reduce_and_scan(target, 2, affine_fold(record(12, 4)), {33, 5003, 129'001});
  check_reduce_and_scan(target, 3, affine_fold(type(CCCL_UINT16)), {33, 70'001}, kIterators);
  check_reduce_and_scan(target, 4, affine_fold(record(1024, 8)), {3, 301});
  check_reduce_and_scan(target, 0, affine_fold(record(136, 8)), {3, 301, 70'001});
  check_reduce_and_scan(target, 1, affine_fold(record(72, 8)), {3, 5003}, kIterators);
}

GPU_TEST("Every merge kernel runs", "[sanitize][sort]") {
  const Sort sort = coarse_sort(type(CCCL_UINT32));
  check_sort(target, sort, {1, 100, 20'011, kLargeSort});
  check_sort(target, coarse_sort(record(1024, 8)), {3, 301});
  const CheckMode strict(CCCL_CHECK_STRICT);
  check_sort(target, sort.with_items(record(7, 1)), {100, 20'011}, kIterators);
}

GPU_TEST("Every radix kernel runs", "[sanitize][sort]") {
  const Sort pairs = builtin_sort(CCCL_LESS, CCCL_INT16).with_items(type(CCCL_UINT32));
  check_sort(target, pairs, {100, 70'001, 1'100'003});
  check_sort(target, pairs, {70'001}, kIterators);
}

GPU_TEST("Every segmented fold kernel runs", "[sanitize][sreduce][sscan]") {
  for (const Algorithm algorithm :
       {Algorithm::segmented_reduce, Algorithm::equal_segmented_reduce,
        Algorithm::segmented_inclusive_scan, Algorithm::equal_segmented_inclusive_scan}) {
    for (const Fold& fold : {builtin_fold(CCCL_PLUS, CCCL_INT32), affine_fold(record(136, 8))}) {
      check_segmented_fold(target, algorithm, fold, few_layouts(algorithm));
    }
  }
}

GPU_TEST("Every segmented sort kernel runs", "[sanitize][ssort]") {
  const Sort pairs = image_sort(CCCL_DESCENDING, CCCL_FLOAT32).with_items(type(CCCL_UINT32));
  SegmentSorter(target, Algorithm::segmented_sort, pairs)
      .check(few_layouts(Algorithm::segmented_sort));
  for (const Algorithm algorithm :
       {Algorithm::segmented_merge_sort, Algorithm::equal_segmented_sort}) {
    SegmentSorter(target, algorithm, coarse_sort(type(CCCL_UINT32))).check(few_layouts(algorithm));
  }
}

GPU_TEST("Every kernel of a radix sort by image runs", "[sanitize][radix]") {
  const Sort pairs = image_sort(CCCL_DESCENDING, CCCL_FLOAT32).with_items(type(CCCL_UINT32));
  SegmentSorter(target, Algorithm::radix_sort, pairs).check(whole_arrays({100, 70'001, 300'007}));
}
