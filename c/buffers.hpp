// Bytes that cross the C boundary.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "model/host_memory.hpp"
#include "model/rules.hpp"

namespace cccl_c {

// A copy with a NUL after it, for take_back.
inline char* hand_out(const std::string& bytes) {
  return static_cast<char*>(
      std::memcpy(new char[bytes.size() + 1], bytes.c_str(), bytes.size() + 1));
}

inline void take_back(void* bytes) { delete[] static_cast<char*>(bytes); }

inline std::string_view read_buffer(const void* buffer, size_t size) {
  require(buffer, "buffer", "the bytes that a _serialize function gave");
  if (size != 0) check_host_bytes(buffer, size, "buffer");
  return {static_cast<const char*>(buffer), size};
}

}  // namespace cccl_c
