// Calls any run function of the C library, by taking each argument from its parameter's type.
#pragma once

#include <cccl/c/cccl.h>

#include <array>
#include <cstring>
#include <tuple>
#include <type_traits>

namespace cccl_py {

constexpr size_t kMaxIterators = 8;
constexpr size_t kMaxOperators = 2;
constexpr size_t kMaxValues = 3;

// A function's counts: of items and segments, or outer, length and inner.
using Sizes = std::array<uint64_t, 3>;

// Each array is in the order of the function's parameters.
struct RunArguments {
  void* function;
  const void* build;
  const cccl_iterator_t* iterators;
  std::array<cccl_op_t, kMaxOperators> operators;
  std::array<cccl_value_t, kMaxValues> values;
  Sizes sizes;
  cccl_stream_t stream;
};

class ArgumentCursor {
 public:
  ArgumentCursor(const RunArguments& arguments, void* storage, size_t* storage_bytes)
      : arguments_(arguments), storage_(storage), storage_bytes_(storage_bytes) {}

  template <class T>
  decltype(auto) next() {
    if constexpr (std::is_same_v<T, cccl_iterator_t>) {
      return arguments_.iterators[iterator_++];
    } else if constexpr (std::is_same_v<T, cccl_op_t>) {
      return arguments_.operators[operator_++];
    } else if constexpr (std::is_same_v<T, cccl_value_t>) {
      return arguments_.values[value_++];
    } else if constexpr (std::is_same_v<T, uint64_t> || std::is_same_v<T, int64_t>) {
      return static_cast<T>(arguments_.sizes[size_++]);
    } else if constexpr (std::is_same_v<T, cccl_stream_t>) {
      return arguments_.stream;
    } else if constexpr (std::is_same_v<T, void*>) {
      return storage_;
    } else {
      static_assert(std::is_same_v<T, size_t*>, "a parameter of a new type needs a case here");
      return storage_bytes_;
    }
  }

 private:
  const RunArguments& arguments_;
  void* storage_;
  size_t* storage_bytes_;
  size_t iterator_ = 0;
  size_t operator_ = 0;
  size_t value_ = 0;
  size_t size_ = 0;
};

struct RunFunction {
  const char* name;
  cccl_status_t (*call)(const RunArguments&, void* storage, size_t* storage_bytes);
  bool needs_storage;
};

template <class Build, class... Parameters>
constexpr RunFunction describe(const char* name, cccl_status_t (*)(Build, Parameters...)) {
  const auto call = [](const RunArguments& arguments, void* storage, size_t* storage_bytes) {
    const auto function =
        reinterpret_cast<cccl_status_t (*)(Build, Parameters...)>(arguments.function);
    ArgumentCursor cursor(arguments, storage, storage_bytes);
    // Unlike a call's arguments, those in braces are evaluated in order.
    return std::apply(
        function, std::tuple<const Build&, const Parameters&...>{
                      *static_cast<const Build*>(arguments.build), cursor.next<Parameters>()...});
  };
  return {name, call, (std::is_same_v<Parameters, size_t*> || ...)};
}

// Only the function's type is used. Its address comes from the library that Python has loaded.
#define CCCL_PY_RUN(name) describe(#name, decltype(&(name)){})
inline constexpr std::array kRunFunctions{
    CCCL_PY_RUN(cccl_device_binary_search),
    CCCL_PY_RUN(cccl_device_binary_transform),
    CCCL_PY_RUN(cccl_device_equal_segmented_exclusive_scan),
    CCCL_PY_RUN(cccl_device_equal_segmented_inclusive_scan),
    CCCL_PY_RUN(cccl_device_equal_segmented_inclusive_scan_no_init),
    CCCL_PY_RUN(cccl_device_equal_segmented_reduce),
    CCCL_PY_RUN(cccl_device_equal_segmented_reduce_no_init),
    CCCL_PY_RUN(cccl_device_equal_segmented_sort),
    CCCL_PY_RUN(cccl_device_exclusive_scan),
    CCCL_PY_RUN(cccl_device_for),
    CCCL_PY_RUN(cccl_device_histogram_exact_edges),
    CCCL_PY_RUN(cccl_device_inclusive_scan),
    CCCL_PY_RUN(cccl_device_inclusive_scan_no_init),
    CCCL_PY_RUN(cccl_device_merge_sort),
    CCCL_PY_RUN(cccl_device_reduce),
    CCCL_PY_RUN(cccl_device_reduce_by_key),
    CCCL_PY_RUN(cccl_device_segmented_exclusive_scan),
    CCCL_PY_RUN(cccl_device_segmented_inclusive_scan),
    CCCL_PY_RUN(cccl_device_segmented_inclusive_scan_no_init),
    CCCL_PY_RUN(cccl_device_segmented_merge_sort),
    CCCL_PY_RUN(cccl_device_segmented_reduce_bounded),
    CCCL_PY_RUN(cccl_device_segmented_reduce_no_init),
    CCCL_PY_RUN(cccl_device_select_flagged),
    CCCL_PY_RUN(cccl_device_select_if),
    CCCL_PY_RUN(cccl_device_three_way_partition),
    CCCL_PY_RUN(cccl_device_unary_transform),
    CCCL_PY_RUN(cccl_device_unique_by_key),
};
#undef CCCL_PY_RUN

inline const RunFunction* find_run_function(const char* name) {
  for (const RunFunction& function : kRunFunctions) {
    if (std::strcmp(function.name, name) == 0) return &function;
  }
  return nullptr;
}

}  // namespace cccl_py
