// The three segmented sorts: by image, by comparator, and of equal segments.
#include "algorithms/segments.hpp"

using namespace cccl_test;

namespace {

constexpr Algorithm kByImage = Algorithm::segmented_sort;
constexpr Algorithm kByComparator = Algorithm::segmented_merge_sort;
constexpr Algorithm kEqual = Algorithm::equal_segmented_sort;

void check_both(Target target, const Sort& sort, const SegmentSetup& setup = {}) {
  const size_t bytes = sort.key.size + (sort.item ? sort.item->size : 0);
  for (const Algorithm algorithm : {kByComparator, kEqual}) {
    check_segmented_sort(target, algorithm, sort, Scale::small(target, bytes), setup);
  }
}

}  // namespace

TARGET_TEST("Segments of keys are sorted in every layout", "[segments][ssort]") {
  check_segmented_sort(target, kByImage, image_sort(CCCL_ASCENDING, CCCL_INT32),
                       Scale::full(target));
}

TARGET_TEST("Segments of pairs are sorted in every layout", "[segments][ssort]") {
  check_segmented_sort(target, kByImage,
                       image_sort(CCCL_DESCENDING, CCCL_FLOAT32).with_items(type(CCCL_UINT32)),
                       Scale::full(target), {.offset_type = CCCL_INT64});
}

TARGET_TEST("A comparator sorts segments in every layout", "[segments][ssort]") {
  check_segmented_sort(target, kByComparator, coarse_sort(type(CCCL_UINT32)), Scale::full(target));
}

TARGET_TEST("A built-in order sorts segments with NaN last", "[segments][ssort]") {
  check_segmented_sort(target, kByComparator,
                       builtin_sort(CCCL_GREATER, CCCL_FLOAT32).with_items(type(CCCL_INT64)),
                       Scale::full(target, 12));
}

TARGET_TEST("A comparator sorts equal segments in every shape", "[segments][ssort]") {
  check_segmented_sort(target, kEqual, coarse_sort(type(CCCL_UINT32)), Scale::full(target));
}

TARGET_TEST("A built-in order sorts equal segments with NaN last", "[segments][ssort]") {
  check_segmented_sort(target, kEqual,
                       builtin_sort(CCCL_LESS, CCCL_FLOAT32).with_items(type(CCCL_INT64)),
                       Scale::full(target, 12));
}

TARGET_TEST("Segments are sorted by image for every key type", "[segments][ssort]") {
  for (size_t turn = 0; const cccl_type_enum key : kPrimitives) {
    Sort sort = image_sort(turn % 2 == 0 ? CCCL_ASCENDING : CCCL_DESCENDING, key);
    if (is_float(key) || turn % 3 == 0) sort = sort.with_items(type(kPrimitives[turn % 4]));
    ++turn;
    check_segmented_sort(target, kByImage, sort, Scale::small(target),
                         {.offset_type = CCCL_UINT32});
  }
}

TARGET_TEST("Segments of narrow and wide primitives are sorted", "[segments][ssort]") {
  check_both(target, builtin_sort(CCCL_LESS, CCCL_INT8).with_items(type(CCCL_UINT16)));
  check_both(target, builtin_sort(CCCL_GREATER, CCCL_FLOAT64));
  Sort widening = builtin_sort(CCCL_LESS, CCCL_INT16).with_items(type(CCCL_UINT8));
  widening.out_key = widening.out_item.emplace(type(CCCL_INT32));
  check_both(target, widening);
}

// Their radix sort has one pass, and works in the output, which some of the runs share with the
// input.
GPU_TEST("Long columns of single bytes are sorted", "[segments][ssort]") {
  const Layouts columns(12, Layout::equal(2, 70'001, 3));
  const Sort keys = builtin_sort(CCCL_GREATER, CCCL_UINT8);
  for (const Sort& sort : {keys, keys.with_items(type(CCCL_INT64))}) {
    SegmentSorter(target, kEqual, sort).check(columns);
  }
  SegmentSorter(target, kEqual, keys, {.data = {.in = Access::iterator}}).check(columns);
}

TARGET_TEST("Segments of odd-sized structs are sorted", "[segments][ssort]") {
  check_both(target, coarse_sort(record(12, 4)).with_items(record(7, 1)));
}

TARGET_TEST("Segments of wide structs are sorted", "[segments][ssort]") {
  check_both(target, coarse_sort(record(136, 8)));
  check_segmented_sort(target, kByImage,
                       image_sort(CCCL_ASCENDING, CCCL_UINT16).with_items(record(200, 4)),
                       Scale::small(target, 200));
}

TARGET_TEST("Segments are sorted through iterators", "[segments][ssort]") {
  check_both(target, builtin_sort(CCCL_LESS, CCCL_UINT16).with_items(type(CCCL_UINT16)),
             kThroughIterators);
}

TARGET_TEST("Segments that are in order or in reverse are sorted", "[segments][ssort]") {
  SegmentSorter(target, kByImage, image_sort(CCCL_ASCENDING, CCCL_INT32))
      .check(layouts_for(kByImage, Scale::small(target)), {Keys::sorted, Keys::reversed});
}

GPU_TEST("Segments are sorted in graphs", "[segments][ssort][graph]") {
  check_segmented_sort(target, kByImage, image_sort(CCCL_ASCENDING, CCCL_INT32),
                       Scale::small(target), {.is_captured = true});
  check_both(target, coarse_sort(type(CCCL_UINT32)), {.is_captured = true});
}

GPU_TEST("Segments are sorted by LTO-IR and portable kernels", "[segments][ssort]") {
  check_both(target, coarse_sort(type(CCCL_UINT64), Code::ltoir), {.data = {.portable = true}});
}

TARGET_TEST("Strict mode passes a good comparator in segments", "[segments][ssort]") {
  const CheckMode strict(CCCL_CHECK_STRICT);
  check_both(target, coarse_sort(type(CCCL_UINT32)));
}
