// Sizes around every tile boundary, and those at which other kernels take over.
#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"

using namespace cccl_test;

TARGET_TEST("Reduce at tile edges", "[size]") {
  check_fold(target, Algorithm::reduce, builtin_fold(CCCL_PLUS, CCCL_INT32), tile_edges(target, 4));
  check_fold(target, Algorithm::reduce, affine_fold(type(CCCL_UINT64)), tile_edges(target, 8));
}

TARGET_TEST("Scan of 4-byte values at tile edges", "[size]") {
  check_fold(target, Algorithm::exclusive_scan, builtin_fold(CCCL_PLUS, CCCL_INT32),
             tile_edges(target, 4));
  check_fold(target, Algorithm::inclusive_scan_no_init, affine_fold(type(CCCL_UINT32)),
             tile_edges(target, 4));
}

TARGET_TEST("Scan of 1-byte and 8-byte values at tile edges", "[size]") {
  check_fold(target, Algorithm::inclusive_scan, builtin_fold(CCCL_PLUS, CCCL_INT8),
             tile_edges(target, 1));
  check_fold(target, Algorithm::exclusive_scan, affine_fold(type(CCCL_UINT64)),
             tile_edges(target, 8));
}

TARGET_TEST("Sort of keys at tile edges", "[size][sort]") {
  check_sort(target, coarse_sort(type(CCCL_UINT32)), tile_edges(target, 4));
}

TARGET_TEST("Sort of pairs at tile edges", "[size][sort]") {
  check_sort(target, builtin_sort(CCCL_LESS, CCCL_INT32).with_items(type(CCCL_UINT32)),
             tile_edges(target, 8));
}

TARGET_TEST("All five scans at many sizes", "[size]") {
  for (const Algorithm scan : kScans) {
    check_fold(target, scan, affine_fold(type(CCCL_UINT32)), many_sizes(target, 4));
  }
}

TARGET_TEST("Large folds of primitives", "[size][large]") {
  size_t turn = 0;
  for (const cccl_type_enum primitive : {CCCL_INT32, CCCL_INT8, CCCL_FLOAT32, CCCL_INT64}) {
    check_reduce_and_scan(target, turn++, builtin_fold(CCCL_PLUS, primitive), large_sizes(target));
  }
}

TARGET_TEST("Large folds keep operand order", "[size][large]") {
  check_reduce_and_scan(target, 2, affine_fold(type(CCCL_UINT32)), large_sizes(target));
  check_reduce_and_scan(target, 3, affine_fold(record(16, 16)), large_sizes(target, 4'500'007));
  check_reduce_and_scan(target, 4, affine_fold(record(7, 1)), large_sizes(target, 4'500'007));
}

TARGET_TEST("Large sort by a comparator", "[size][large][sort]") {
  check_sort(target, source_sort(CCCL_INT32, "int"), large_sizes(target));
}

TARGET_TEST("Large sort by a comparator is stable", "[size][large][sort]") {
  check_sort(target, coarse_sort(type(CCCL_UINT64)).with_items(type(CCCL_UINT32)),
             large_sizes(target, 4'500'007));
}

TARGET_TEST("Large sort in a built-in order", "[size][large][sort]") {
  check_sort(target, builtin_sort(CCCL_LESS, CCCL_INT32), large_sizes(target));
}

TARGET_TEST("Large sort in a built-in order is stable", "[size][large][sort]") {
  check_sort(target, builtin_sort(CCCL_GREATER, CCCL_FLOAT64).with_items(type(CCCL_UINT32)),
             large_sizes(target, 3'000'017), {}, {Keys::few_values});
}

GPU_TEST("Large sorts of narrow and wide keys", "[size][large][sort]") {
  for (const cccl_type_info key : {record(1, 1), record(3, 1), record(16, 16), record(40, 8)}) {
    check_sort(target, coarse_sort(key), {kLargeSort});
  }
}
