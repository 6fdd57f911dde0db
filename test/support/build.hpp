// Every algorithm's build and run functions behind one interface.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/buffer.hpp"

namespace cccl_test {

// One for each run function. Each has a row in description.cpp.
enum class Algorithm {
  reduce,
  exclusive_scan,
  inclusive_scan,
  inclusive_scan_no_init,
  exclusive_scan_future_value,
  inclusive_scan_future_value,
  merge_sort,
  for_each,
  unary_transform,
  binary_transform,
  select_if,
  select_flagged,
  three_way_partition,
  unique_by_key,
  reduce_by_key,
  segmented_reduce,
  segmented_reduce_bounded,
  segmented_reduce_no_init,
  equal_segmented_reduce,
  equal_segmented_reduce_no_init,
  segmented_exclusive_scan,
  segmented_inclusive_scan,
  segmented_inclusive_scan_no_init,
  equal_segmented_exclusive_scan,
  equal_segmented_inclusive_scan,
  equal_segmented_inclusive_scan_no_init,
  segmented_sort,
  segmented_merge_sort,
  equal_segmented_sort,
  radix_sort,
  histogram,
  binary_search
};

inline constexpr std::array kScans{
    Algorithm::exclusive_scan, Algorithm::inclusive_scan, Algorithm::inclusive_scan_no_init,
    Algorithm::exclusive_scan_future_value, Algorithm::inclusive_scan_future_value};
// Three unlike families, which are enough for tests of what all algorithms share.
inline constexpr std::array kFamilies{Algorithm::reduce, Algorithm::inclusive_scan,
                                      Algorithm::merge_sort};

bool is_exclusive(Algorithm algorithm);
bool is_reduce(Algorithm algorithm);  // whole or segmented, but not by key
bool is_sort(Algorithm algorithm);
bool has_offsets(Algorithm algorithm);
bool has_equal_segments(Algorithm algorithm);
cccl_init_kind_t init_kind_of(Algorithm algorithm);
std::string run_function(Algorithm algorithm);  // "cccl_device_inclusive_scan"
std::string family_of(Algorithm algorithm);     // "cccl_device_scan"
std::string builder_of(Algorithm algorithm);    // what goes before "_build" and "_compile"

// The arguments of a build and of its runs. Each function takes those that it has.
struct Call {
  Call(Target on, Algorithm what);

  Target target;
  Algorithm algorithm;
  cccl_iterator_t in{};
  cccl_iterator_t out{};
  cccl_iterator_t in_items{};   // any second input
  cccl_iterator_t out_items{};  // any second output
  cccl_iterator_t out_rest{};
  cccl_iterator_t counts{};
  cccl_iterator_t starts{};
  cccl_iterator_t ends{};
  cccl_op_t op{};
  cccl_op_t second_op{};
  cccl_value_t init{};  // its type is the accumulator's for every kind of init
  cccl_iterator_t future_init{};
  uint64_t n = 0;      // of items; the length of an equal segment, or of a histogram's row
  uint64_t count = 0;  // of segments with offsets, or of values to search for
  uint64_t outer = 1;  // or a histogram's rows
  uint64_t inner = 1;
  cccl_stream_t stream = nullptr;

  cccl_sort_order_t order = CCCL_ASCENDING;
  int begin_bit = 0;
  int end_bit = 32;
  bool may_overwrite = false;
  mutable int selector = -1;

  cccl_value_t levels{};
  cccl_value_t lower{};
  cccl_value_t upper{};
  int64_t row_stride = 0;

  cccl_binary_search_mode_t mode = CCCL_BINARY_SEARCH_LOWER_BOUND;

  cccl_determinism_t determinism = CCCL_RUN_TO_RUN;
  cccl_init_kind_t init_kind;
  int cc_major;
  int cc_minor = 0;
  std::array<const char*, 4> paths{};  // CUB, Thrust, libcu++, toolkit
  cccl_build_config config{};          // with this empty, _build is called instead of _build_ex
};

// The configuration that selects the kernels' paths without Hopper instructions.
cccl_build_config portable_config();

// The build results begin alike, so `cc` and the payload can be read through any of them.
union BuildResult {
  cccl_device_reduce_build_result_t reduce;
  cccl_device_scan_build_result_t scan;
  cccl_device_merge_sort_build_result_t sort;
  cccl_device_for_build_result_t for_each;
  cccl_device_transform_build_result_t transform;
  cccl_device_select_build_result_t select;
  cccl_device_three_way_partition_build_result_t partition;
  cccl_device_unique_by_key_build_result_t unique;
  cccl_device_reduce_by_key_build_result_t reduce_by_key;
  cccl_device_segmented_reduce_build_result_t segmented_reduce;
  cccl_device_segmented_scan_build_result_t segmented_scan;
  cccl_device_segmented_sort_build_result_t segmented_sort;
  cccl_device_radix_sort_build_result_t radix_sort;
  cccl_device_histogram_build_result_t histogram;
  cccl_device_binary_search_build_result_t search;
};

// The exports themselves: these allocate nothing and throw nothing, and pass NULL on. An
// algorithm that takes no storage has no size query: try_run runs it.
cccl_status_t try_build(BuildResult* result, const Call& call);
cccl_status_t try_compile(BuildResult* result, const Call& call);
cccl_status_t try_run(const BuildResult& result, const Call& call, void* storage, size_t* bytes);
cccl_status_t try_load(BuildResult* result, Algorithm algorithm);
cccl_status_t try_cleanup(BuildResult* result, Algorithm algorithm);
cccl_status_t try_link(BuildResult* result, Algorithm algorithm, const void** blobs,
                       const size_t* sizes, size_t count);
cccl_status_t try_serialize(const BuildResult* result, Algorithm algorithm, void** buffer,
                            size_t* size);
cccl_status_t try_deserialize(BuildResult* result, Algorithm algorithm, const void* buffer,
                              size_t size);

cccl_build_handle_t& handle_of(BuildResult& result, Algorithm algorithm);
bool is_zeroed(const BuildResult& result, Algorithm algorithm);

// Owns a build result.
class Build {
 public:
  // Zeroed, for the functions above to fill.
  explicit Build(Algorithm algorithm) : algorithm_(algorithm) {}
  explicit Build(const Call& call) : Build(call.algorithm) { must(try_build(&result, call)); }
  Build(const Build&) = delete;
  Build& operator=(const Build&) = delete;
  ~Build() { try_cleanup(&result, algorithm_); }

  // 0 for an algorithm that takes none.
  [[nodiscard]] size_t storage_bytes(const Call& call) const;

  // Returns the run function's status, and does not wait.
  [[nodiscard]] cccl_status_t start(const Call& call, const Buffer& storage) const;

  // Runs with storage of just the size asked for, dirty and misaligned in a way that changes with
  // n. Then waits, and checks the storage's guards.
  void run(const Call& call) const;

  BuildResult result{};

 private:
  Algorithm algorithm_;
};

}  // namespace cccl_test
