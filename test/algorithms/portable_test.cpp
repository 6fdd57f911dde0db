// The kernels' paths for GPUs without Hopper's instructions.
#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"

using namespace cccl_test;

namespace {

constexpr Setup kPortable{.portable = true};

Sizes sizes_for(Target target, size_t element_bytes, size_t large) {
  Sizes sizes = many_sizes(target, element_bytes);
  sizes.push_back(large);
  return sizes;
}

}  // namespace

GPU_TEST("Portable folds", "[portable]") {
  check_reduce_and_scan(target, 0, builtin_fold(CCCL_PLUS, CCCL_INT32),
                        sizes_for(target, 4, 9'000'011), kPortable);
  check_reduce_and_scan(target, 1, builtin_fold(CCCL_MAXIMUM, CCCL_UINT8),
                        sizes_for(target, 1, 9'000'011), kPortable);
  check_reduce_and_scan(target, 2, affine_fold(type(CCCL_UINT64)), sizes_for(target, 8, 4'500'007),
                        kPortable);
  check_reduce_and_scan(target, 3, affine_fold(record(24, 8)), few_sizes(target, 24), kPortable);
}

GPU_TEST("Portable sorts", "[portable][sort]") {
  check_sort(target, builtin_sort(CCCL_LESS, CCCL_FLOAT32).with_items(type(CCCL_UINT32)),
             sizes_for(target, 4, kLargeSort), kPortable);
  check_sort(target, coarse_sort(type(CCCL_UINT32)), sizes_for(target, 4, kLargeSort), kPortable);
  check_sort(target, coarse_sort(record(24, 8)).with_items(type(CCCL_UINT64)),
             few_sizes(target, 24), kPortable);
}
