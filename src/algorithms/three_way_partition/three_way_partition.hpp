// Three-way partition: sorts the elements into three outputs by two predicates, in order.
#pragma once

#include "lifecycle/algorithm.hpp"

namespace cccl_c::three_way_partition {

enum : Slot { kIn, kFirstOut, kSecondOut, kRestOut, kCountsOut };
enum : Slot { kIsFirst, kIsSecond };

extern const Algorithm algorithm;

void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::three_way_partition
