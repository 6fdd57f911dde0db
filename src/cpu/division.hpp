// An integer division that the processor would answer with SIGFPE ends only its task.
#pragma once

#include <string_view>

namespace cccl_c::cpu {

// What the compiler's checks call, and checked versions of the system's functions that divide.
// Null for any other symbol.
void* division_replacement_for(std::string_view symbol);

}  // namespace cccl_c::cpu
