// Structs of awkward sizes as values, keys and items. The operator does not commute.
#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"

using namespace cccl_test;

namespace {

std::vector<cccl_type_info> small_structs() {
  return {record(1, 1), record(3, 1), record(6, 2), record(7, 1), record(12, 4), record(16, 4)};
}

std::vector<cccl_type_info> medium_structs() {
  return {record(16, 16), record(24, 8), record(40, 8), record(100, 4)};
}

std::vector<cccl_type_info> large_structs() {
  return {record(128, 128), record(333, 1), record(1024, 16), record(4096, 8)};
}

void check_as_values(Target target, const std::vector<cccl_type_info>& types) {
  size_t turn = 0;
  for (const cccl_type_info element : types) {
    check_reduce_and_scan(target, turn++, affine_fold(element), many_sizes(target, element.size));
  }
}

void check_as_keys(Target target, const std::vector<cccl_type_info>& types) {
  for (const cccl_type_info key : types) {
    check_sort(target, coarse_sort(key), many_sizes(target, key.size));
  }
}

void check_as_items(Target target, const std::vector<cccl_type_info>& types) {
  for (const cccl_type_info item : types) {
    const Sizes sizes = few_sizes(target, item.size);
    check_sort(target, builtin_sort(CCCL_LESS, CCCL_INT16).with_items(item), sizes);
    check_sort(target, coarse_sort(type(CCCL_UINT32)).with_items(item), sizes);
  }
}

}  // namespace

TARGET_TEST("Small structs fold in order", "[struct]") { check_as_values(target, small_structs()); }
TARGET_TEST("Small structs are keys", "[struct][sort]") { check_as_keys(target, small_structs()); }
TARGET_TEST("Small structs are items", "[struct][sort]") {
  check_as_items(target, small_structs());
}

TARGET_TEST("Medium structs fold in order", "[struct]") {
  check_as_values(target, medium_structs());
}
GPU_TEST("Structs whose rows are whole vectors fold in order", "[struct]") {
  check_as_values(target, {record(20, 4), record(24, 1), record(32, 8)});
}
TARGET_TEST("Medium structs are keys", "[struct][sort]") {
  check_as_keys(target, medium_structs());
}
TARGET_TEST("Medium structs are items", "[struct][sort]") {
  check_as_items(target, medium_structs());
}

TARGET_TEST("Large structs fold in order", "[struct]") { check_as_values(target, large_structs()); }
TARGET_TEST("Large structs are keys", "[struct][sort]") { check_as_keys(target, large_structs()); }
TARGET_TEST("Large structs are items", "[struct][sort]") {
  check_as_items(target, large_structs());
}

TARGET_TEST("Struct keys carry struct items", "[struct][sort]") {
  check_sort(target, coarse_sort(record(7, 1)).with_items(record(24, 8)), many_sizes(target, 24));
  check_sort(target, coarse_sort(record(100, 4)).with_items(record(3, 1)), few_sizes(target, 100));
  check_sort(target, coarse_sort(record(4096, 8)).with_items(record(4096, 16)),
             few_sizes(target, 4096));
}

GPU_TEST("Wide items follow many keys in a built-in order", "[struct][sort]") {
  for (const cccl_type_info item : {record(40, 8), record(100, 4)}) {
    check_sort(target, builtin_sort(CCCL_LESS, CCCL_INT16).with_items(item), {kLargeSort});
  }
}
