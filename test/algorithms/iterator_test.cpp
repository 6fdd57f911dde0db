// Custom iterators as inputs and outputs.
#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"

using namespace cccl_test;

namespace {

constexpr Setup kIn{.in = Access::iterator};
constexpr Setup kOut{.out = Access::iterator};
constexpr Setup kBoth{.in = Access::iterator, .out = Access::iterator};

}  // namespace

TARGET_TEST("Folds read and write through iterators", "[iterator]") {
  check_reduce_and_scan(target, 0, builtin_fold(CCCL_PLUS, CCCL_INT32), many_sizes(target, 4), kIn);
  check_reduce_and_scan(target, 2, affine_fold(type(CCCL_UINT64)), few_sizes(target, 8), kOut);
  check_reduce_and_scan(target, 4, affine_fold(record(12, 4)), many_sizes(target, 12), kBoth);
  check_reduce_and_scan(target, 3, affine_fold(record(1024, 8)), few_sizes(target, 1024), kBoth);
}

TARGET_TEST("Sorts read and write through iterators", "[iterator][sort]") {
  const Sort builtin = builtin_sort(CCCL_LESS, CCCL_INT32);
  const Sort custom = coarse_sort(record(12, 4));
  check_sort(target, builtin, few_sizes(target, 4), kIn);
  check_sort(target, builtin.with_items(record(3, 1)), few_sizes(target, 4), kOut);
  check_sort(target, custom, many_sizes(target, 12), kOut);
  check_sort(target, custom.with_items(type(CCCL_UINT16)), many_sizes(target, 12), kBoth);
  check_sort(target, coarse_sort(record(1024, 8)), few_sizes(target, 1024), kBoth);
}

// One-byte keys take a single radix pass, which cannot both read and write the caller's memory.
TARGET_TEST("Iterators over one array sort it in place", "[iterator][sort]") {
  for (const cccl_type_enum key : {CCCL_UINT8, CCCL_FLOAT32}) {
    const size_t large = target == Target::gpu ? 1'100'003 : 200'003;
    check_sort(target, builtin_sort(CCCL_GREATER, key).with_items(type(CCCL_UINT32)),
               {100, 101, 102, 103, 9001, 9002, 9003, 9004, large, large + 1, large + 2, large + 3},
               kBoth);
  }
}

GPU_TEST("Large runs go through iterators", "[iterator][large]") {
  check_reduce_and_scan(target, 1, affine_fold(type(CCCL_UINT32)), {9'000'011}, kBoth);
  check_sort(target, coarse_sort(type(CCCL_UINT32)).with_items(type(CCCL_UINT16)), {kLargeSort},
             kBoth);
}
