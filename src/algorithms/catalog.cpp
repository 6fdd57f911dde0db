#include "algorithms/catalog.hpp"

#include "algorithms/for/for.hpp"
#include "algorithms/merge_sort/merge_sort.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/reduce_by_key/reduce_by_key.hpp"
#include "algorithms/scan/scan.hpp"
#include "algorithms/select/select.hpp"
#include "algorithms/three_way_partition/three_way_partition.hpp"
#include "algorithms/transform/transform.hpp"
#include "algorithms/unique_by_key/unique_by_key.hpp"

namespace cccl_c {
namespace {

constexpr std::array kAlgorithms{
    &for_each::algorithm,      &merge_sort::algorithm,
    &reduce::algorithm,        &reduce_by_key::algorithm,
    &scan::algorithm,          &selection::by_flags,
    &selection::by_predicate,  &three_way_partition::algorithm,
    &transform::binary,        &transform::unary,
    &unique_by_key::algorithm,
};

}  // namespace

constinit const blob::Catalog catalog{kAlgorithms, read_old_format};

}  // namespace cccl_c
