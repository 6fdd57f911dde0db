// Builds and runs any of our algorithms through the C interface, on either target.
#pragma once

#include <cccl/c/cccl.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "job.hpp"

namespace bench {

enum class Algorithm : uint8_t {
  reduce,
  scan,
  sort,
  for_each,
  unary_transform,
  binary_transform,
  select_if,
  select_flagged,
  partition,
  unique_by_key,
  reduce_by_key,
  segmented_reduce,
  equal_segmented_reduce,
  segmented_scan,
  equal_segmented_scan,
  segmented_sort,
  segmented_merge_sort,
  equal_segmented_sort,
  radix_sort,
  histogram,
  binary_search,
};

// `builtin` means source where no built-in fits. `throwing` is for reduce, scan and sort.
enum class Operator : uint8_t { builtin, source, throwing };

enum class Segments : uint8_t { none, offsets, equal };

// How many of a Job's arrays and counts an algorithm uses. Element::pairs doubles a sort's arrays.
struct Shape {
  std::string_view name;
  const char* function;
  size_t inputs;
  size_t outputs;
  size_t counts;
  Segments segments = Segments::none;
};

constexpr auto kShapes = std::to_array<Shape>({
    {"reduce", "cccl_device_reduce", 1, 1, 0},
    {"scan", "cccl_device_exclusive_scan", 1, 1, 0},
    {"sort", "cccl_device_merge_sort", 1, 1, 0},
    {"for", "cccl_device_for", 1, 1, 0},
    {"unary_transform", "cccl_device_unary_transform", 1, 1, 0},
    {"binary_transform", "cccl_device_binary_transform", 2, 1, 0},
    {"select_if", "cccl_device_select_if", 1, 1, 1},
    {"select_flagged", "cccl_device_select_flagged", 2, 1, 1},
    {"partition", "cccl_device_three_way_partition", 1, 3, 2},
    {"unique_by_key", "cccl_device_unique_by_key", 2, 2, 1},
    {"reduce_by_key", "cccl_device_reduce_by_key", 2, 2, 1},
    {"segmented_reduce", "cccl_device_segmented_reduce", 1, 1, 0, Segments::offsets},
    {"equal_segmented_reduce", "cccl_device_equal_segmented_reduce", 1, 1, 0, Segments::equal},
    {"segmented_scan", "cccl_device_segmented_exclusive_scan", 1, 1, 0, Segments::offsets},
    {"equal_segmented_scan", "cccl_device_equal_segmented_exclusive_scan", 1, 1, 0,
     Segments::equal},
    {"segmented_sort", "cccl_device_segmented_sort", 1, 1, 0, Segments::offsets},
    {"segmented_merge_sort", "cccl_device_segmented_merge_sort", 1, 1, 0, Segments::offsets},
    {"equal_segmented_sort", "cccl_device_equal_segmented_sort", 1, 1, 0, Segments::equal},
    {"radix_sort", "cccl_device_radix_sort", 1, 1, 0},
    {"histogram", "cccl_device_histogram_even", 1, 1, 0},
    {"binary_search", "cccl_device_binary_search", 1, 1, 0},
});

struct ElementFacts {
  std::string_view name;
  std::string_view spelled;
  cccl_type_info type;
};

constexpr auto kElements = std::to_array<ElementFacts>({
    {"int8", "int8_t", {1, 1, CCCL_INT8}},
    {"int32", "int32_t", {4, 4, CCCL_INT32}},
    {"int64", "int64_t", {8, 8, CCCL_INT64}},
    {"float", "float", {4, 4, CCCL_FLOAT32}},
    {"double", "double", {8, 8, CCCL_FLOAT64}},
    {"struct16", "Wide", {sizeof(Wide), alignof(Wide), CCCL_STORAGE}},
    {"pairs", "int32_t", {4, 4, CCCL_INT32}},
});

inline const Shape& shape_of(Algorithm algorithm) {
  return kShapes.at(static_cast<size_t>(algorithm));
}

inline const ElementFacts& facts(Element element) {
  return kElements.at(static_cast<size_t>(element));
}

inline bool sorts_segments(Algorithm algorithm) {
  return algorithm == Algorithm::segmented_sort || algorithm == Algorithm::segmented_merge_sort ||
         algorithm == Algorithm::equal_segmented_sort;
}

// False where the loaded release is older than the algorithm.
bool is_in_library(Algorithm algorithm);

// Throws the library's message.
void check(cccl_status_t status);

// The transforms negate and add, `for` adds one, and the keyed algorithms compare with ==. Scans
// are exclusive, and the search gives lower bounds.
class Plan {
 public:
  Plan(Algorithm algorithm, Element element, Operator op, int cc_major = CCCL_CC_CURRENT);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  void run(const Job& job) const { check(run_(job)); }

 private:
  template <class Build, class Cleanup>
  Build* own(Cleanup cleanup);

  std::string source_;
  std::shared_ptr<void> build_;
  std::function<cccl_status_t(const Job&)> run_;
};

}  // namespace bench
