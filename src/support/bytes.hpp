// Values in bytes that may be unaligned.
#pragma once

#include <cstring>

namespace cccl_c {

template <class T>
T read_as(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace cccl_c
