// What the algorithms give, as plain loops. Each is a Reference.
#pragma once

#include "support/description.hpp"

namespace cccl_test::reference {

using Arrays = std::vector<Array>;
using Functions = std::vector<HostFunction>;

void for_each(Arrays& arrays, const Functions& functions);
void transform(Arrays& arrays, const Functions& functions);
void select_if(Arrays& arrays, const Functions& functions);
void select_flagged(Arrays& arrays, const Functions& functions);
void three_way_partition(Arrays& arrays, const Functions& functions);
void unique_by_key(Arrays& arrays, const Functions& functions);
void reduce_by_key(Arrays& arrays, const Functions& functions);

}  // namespace cccl_test::reference
