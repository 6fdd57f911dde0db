// The one-call functions of the algorithms with segments, bins and bounds, and of unique.
#include "algorithms/one_call.hpp"

#include <cccl/c/binary_search.h>
#include <cccl/c/histogram.h>
#include <cccl/c/segmented_reduce.h>
#include <cccl/c/segmented_scan.h>
#include <cccl/c/segmented_sort.h>
#include <cccl/c/unique_by_key.h>

#include "algorithms/binary_search/binary_search.hpp"
#include "algorithms/histogram/one_call.hpp"
#include "algorithms/segmented_reduce/segmented_reduce.hpp"
#include "algorithms/segmented_scan/segmented_scan.hpp"
#include "algorithms/segmented_sort/segmented_sort.hpp"
#include "algorithms/unique_by_key/unique_by_key.hpp"
#include "error/slot.hpp"

using namespace cccl_c;

cccl_status_t cccl_segmented_reduce(const void* in, void* out, uint64_t n, const void* offsets,
                                    cccl_type_enum offset_type, uint64_t num_segments,
                                    cccl_type_enum type, cccl_op_kind_t op, const void* init,
                                    cccl_stream_t stream) {
  const one_call::Segments segments{offsets, offset_type, num_segments};
  const one_call::FoldArguments arguments{__func__, in, out, n, type, op, init, stream, segments};
  return guard(__func__, [&] { one_call::fold(segmented_reduce::by_offsets, arguments, true); });
}

cccl_status_t cccl_segmented_inclusive_scan(const void* in, void* out, uint64_t n,
                                            const void* offsets, cccl_type_enum offset_type,
                                            uint64_t num_segments, cccl_type_enum type,
                                            cccl_op_kind_t op, const void* init,
                                            cccl_stream_t stream) {
  const one_call::Segments segments{offsets, offset_type, num_segments};
  const one_call::FoldArguments arguments{__func__, in, out, n, type, op, init, stream, segments};
  return guard(__func__, [&] {
    one_call::fold(segmented_scan::by_offsets, arguments, false, segmented_scan::kInclusive);
  });
}

cccl_status_t cccl_segmented_exclusive_scan(const void* in, void* out, uint64_t n,
                                            const void* offsets, cccl_type_enum offset_type,
                                            uint64_t num_segments, cccl_type_enum type,
                                            cccl_op_kind_t op, const void* init,
                                            cccl_stream_t stream) {
  const one_call::Segments segments{offsets, offset_type, num_segments};
  const one_call::FoldArguments arguments{__func__, in, out, n, type, op, init, stream, segments};
  return guard(__func__, [&] {
    one_call::fold(segmented_scan::by_offsets, arguments, true, segmented_scan::kExclusive);
  });
}

cccl_status_t cccl_segmented_sort(void* keys, cccl_type_enum key_type, void* values,
                                  size_t value_size, uint64_t n, const void* offsets,
                                  cccl_type_enum offset_type, uint64_t num_segments,
                                  cccl_op_kind_t order, cccl_stream_t stream) {
  const one_call::Segments segments{offsets, offset_type, num_segments};
  const one_call::SortArguments arguments{__func__, keys,  key_type, values,  value_size,
                                          n,        order, stream,   segments};
  return guard(__func__, [&] { one_call::sort(segmented_sort::by_comparator, arguments); });
}

cccl_status_t cccl_unique(const void* in, void* out, uint64_t n, cccl_type_enum type,
                          uint64_t* num_unique, cccl_stream_t stream) {
  return guard(__func__,
               [&] { unique_by_key::run_in_one_call(in, out, n, type, num_unique, stream); });
}

cccl_status_t cccl_histogram(const void* samples, uint64_t n, cccl_type_enum sample_type,
                             int64_t* counts, int bins, const void* lower, const void* upper,
                             cccl_type_enum level_type, cccl_stream_t stream) {
  return guard(__func__, [&] {
    histogram::run_in_one_call(samples, n, sample_type, counts, bins, lower, upper, level_type,
                               stream);
  });
}

cccl_status_t cccl_lower_bound(const void* sorted, uint64_t n, const void* values,
                               uint64_t num_values, cccl_type_enum type, int64_t* out,
                               cccl_op_kind_t order, cccl_stream_t stream) {
  const one_call::SearchArguments arguments{__func__, sorted, n,     values, num_values,
                                            type,     out,    order, stream};
  return guard(__func__, [&] {
    one_call::search(binary_search::algorithm, arguments, CCCL_BINARY_SEARCH_LOWER_BOUND);
  });
}

cccl_status_t cccl_upper_bound(const void* sorted, uint64_t n, const void* values,
                               uint64_t num_values, cccl_type_enum type, int64_t* out,
                               cccl_op_kind_t order, cccl_stream_t stream) {
  const one_call::SearchArguments arguments{__func__, sorted, n,     values, num_values,
                                            type,     out,    order, stream};
  return guard(__func__, [&] {
    one_call::search(binary_search::algorithm, arguments, CCCL_BINARY_SEARCH_UPPER_BOUND);
  });
}
