// Tells whether the CPU can use an address, without faulting.
#pragma once

#include <cstddef>
#include <string_view>

namespace cccl_c {

// False for device memory and for addresses that are not mapped.
// These look at the first and the last byte. `size` is not 0.
bool host_can_read(const void* address, size_t size = 1) noexcept;
bool host_can_write(const void* address, size_t size) noexcept;

// How many bytes can be used, found by trying each page until that is at least `size`.
size_t host_readable_bytes(const void* address, size_t size) noexcept;
size_t host_writable_bytes(const void* address, size_t size) noexcept;

// Refuses bytes that the library is about to read on the CPU but cannot.
void check_host_bytes(const void* address, size_t size, std::string_view argument);

}  // namespace cccl_c
