// Serialized builds as strings.
#pragma once

#include "support/build.hpp"

namespace cccl_test {

inline std::string serialize(const Build& build, Algorithm algorithm) {
  void* buffer = nullptr;
  size_t size = 0;
  must(try_serialize(&build.result, algorithm, &buffer, &size));
  const std::unique_ptr<void, void (*)(void*)> owner(buffer, cccl_serialization_buffer_free);
  return {static_cast<const char*>(buffer), size};
}

// Compiles and serializes.
inline std::string blob_of(const Call& call) {
  Build build(call.algorithm);
  must(try_compile(&build.result, call));
  return serialize(build, call.algorithm);
}

inline cccl_status_t try_open(Build& build, Algorithm algorithm, std::string_view blob) {
  return try_deserialize(&build.result, algorithm, blob.data(), blob.size());
}

}  // namespace cccl_test
