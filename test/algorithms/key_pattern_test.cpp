// Keys that are already in order, in the opposite order, or mostly tied.
#include "algorithms/sort.hpp"

using namespace cccl_test;

namespace {

void check_patterns(Target target, const Sort& sort) {
  Sizes sizes = few_sizes(target, 4);
  if (target == Target::gpu) sizes.push_back(kLargeSort);
  check_sort(target, sort.with_items(type(CCCL_UINT32)), sizes, {},
             {Keys::sorted, Keys::reversed, Keys::all_equal, Keys::few_values});
}

}  // namespace

TARGET_TEST("Patterned keys sort stably in a built-in order", "[sort]") {
  check_patterns(target, builtin_sort(CCCL_LESS, CCCL_INT32));
}

TARGET_TEST("Patterned keys sort stably by a comparator", "[sort]") {
  check_patterns(target, source_sort(CCCL_INT32, "int"));
}
