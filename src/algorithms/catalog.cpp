#include "algorithms/catalog.hpp"

#include "algorithms/binary_search/binary_search.hpp"
#include "algorithms/for/for.hpp"
#include "algorithms/histogram/histogram.hpp"
#include "algorithms/merge_sort/merge_sort.hpp"
#include "algorithms/radix_sort/radix_sort.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/reduce_by_key/reduce_by_key.hpp"
#include "algorithms/scan/scan.hpp"
#include "algorithms/segmented_reduce/segmented_reduce.hpp"
#include "algorithms/segmented_scan/segmented_scan.hpp"
#include "algorithms/segmented_sort/segmented_sort.hpp"
#include "algorithms/select/select.hpp"
#include "algorithms/three_way_partition/three_way_partition.hpp"
#include "algorithms/transform/transform.hpp"
#include "algorithms/unique_by_key/unique_by_key.hpp"

namespace cccl_c {
namespace {

constexpr std::array kAlgorithms{
    &binary_search::algorithm,
    &for_each::algorithm,
    &histogram::algorithm,
    &merge_sort::algorithm,
    &radix_sort::algorithm,
    &reduce::algorithm,
    &reduce_by_key::algorithm,
    &scan::algorithm,
    &segmented_reduce::by_offsets,
    &segmented_reduce::equal,
    &segmented_scan::by_offsets,
    &segmented_scan::equal,
    &segmented_sort::by_comparator,
    &segmented_sort::by_image,
    &segmented_sort::equal,
    &selection::by_flags,
    &selection::by_predicate,
    &three_way_partition::algorithm,
    &transform::binary,
    &transform::unary,
    &unique_by_key::algorithm,
};

}  // namespace

constinit const blob::Catalog catalog{kAlgorithms, read_old_format};

}  // namespace cccl_c
