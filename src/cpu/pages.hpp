// As host_readable_bytes and host_writable_bytes, for long ranges. Those try each page, which takes
// longer than copying it.
#pragma once

#include <cstdint>

namespace cccl_c::cpu {

uint64_t readable_bytes(const void* address, uint64_t size);
uint64_t writable_bytes(const void* address, uint64_t size);

}  // namespace cccl_c::cpu
