// Makes an edited blob pass for whole, so that the reader's deeper checks are reached.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <cstring>
#include <string>

namespace cccl_test {

// The header's words: magic, length, format version and launch protocol. A checksum ends the blob.
inline constexpr size_t kLengthAt = 8;
inline constexpr size_t kFormatAt = 16;
inline constexpr size_t kProtocolAt = 24;
inline constexpr size_t kShortestBlob = 40;

inline void reseal(std::string& blob) {
  const uint64_t length = blob.size();
  if (length < kShortestBlob) return;
  std::memcpy(&blob[kLengthAt], &length, sizeof length);
  const uint64_t checksum = XXH3_64bits(blob.data(), length - sizeof checksum);
  std::memcpy(&blob[length - sizeof checksum], &checksum, sizeof checksum);
}

}  // namespace cccl_test
