// What the algorithms give, as plain loops.
#pragma once

#include "support/description.hpp"
#include "support/layout.hpp"

namespace cccl_test::reference {

using Arrays = std::vector<Array>;
using Functions = std::vector<HostFunction>;

// Each of these is a Reference.
void for_each(Arrays& arrays, const Functions& functions);
void transform(Arrays& arrays, const Functions& functions);
void select_if(Arrays& arrays, const Functions& functions);
void select_flagged(Arrays& arrays, const Functions& functions);
void three_way_partition(Arrays& arrays, const Functions& functions);
void unique_by_key(Arrays& arrays, const Functions& functions);
void reduce_by_key(Arrays& arrays, const Functions& functions);

// A reduce's or a scan's results in the type of `in`, and zeros in the gaps. `init` may be NULL.
Array fold_segments(Algorithm algorithm, const Array& in, const Segments& segments,
                    const uint8_t* init, const HostFunction& combine);

// For each position, where its element was before a stable sort of each segment by rank.
std::vector<uint32_t> sort_segments(const std::vector<Number>& ranks, const Segments& segments);

// Adds to the counter of each sample's bin.
void histogram(const Array& samples, cccl_type_enum level_type, Number lower, Number upper,
               std::vector<uint64_t>& counts);

}  // namespace cccl_test::reference
