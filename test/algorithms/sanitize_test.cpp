// The least that reaches every kernel, for compute-sanitizer: run it on the tag [sanitize].
#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"

using namespace cccl_test;

namespace {

constexpr Setup kIterators{.in = Access::iterator, .out = Access::iterator};

}  // namespace

GPU_TEST("Every fold kernel runs", "[sanitize]") {
  const Fold sum = builtin_fold(CCCL_PLUS, CCCL_INT32);
  check_reduce_and_scan(target, 0, sum, {0, 1, 1000, 70'001, 4'500'007});
  check_reduce_and_scan(target, 1, sum, {1000, 300'007}, {.portable = true});
  check_reduce_and_scan(target, 2, affine_fold(record(12, 4)), {33, 5003, 129'001});
  check_reduce_and_scan(target, 3, affine_fold(type(CCCL_UINT16)), {33, 70'001}, kIterators);
  check_reduce_and_scan(target, 4, affine_fold(record(1024, 8)), {3, 301});
}

GPU_TEST("Every merge kernel runs", "[sanitize][sort]") {
  const Sort sort = coarse_sort(type(CCCL_UINT32));
  check_sort(target, sort, {1, 100, 20'011, kLargeSort});
  check_sort(target, coarse_sort(record(1024, 8)), {3, 301});
  const CheckMode strict(CCCL_CHECK_STRICT);
  check_sort(target, sort.with_items(record(7, 1)), {100, 20'011}, kIterators);
}

GPU_TEST("Every radix kernel runs", "[sanitize][sort]") {
  check_sort(target, builtin_sort(CCCL_LESS, CCCL_INT16).with_items(type(CCCL_UINT32)),
             {100, 70'001, 1'100'003});
}
