// Live builds, by handle. Handles are never reused, so a stale copy is always detected.
#pragma once

#include <memory>

#include "lifecycle/failures.hpp"
#include "lifecycle/program.hpp"
#include "model/call_reader.hpp"

namespace cccl_c {

// Immutable: loading or linking replaces it, and a run keeps the one that it started with.
struct Build {
  std::shared_ptr<Program> program;
  Origin origin;
  bool is_loaded = false;
  std::shared_ptr<Program> unlinked;  // older copies of the result still point to its payload
  std::shared_ptr<deferred::BuildTag> tag;
};

namespace registry {

cccl_build_handle_t add(Build build);

// These throw CCCL_ERROR_INVALID_BUILD unless the handle is a live build of that family.
// With no family, a build of any algorithm will do.
std::shared_ptr<const Build> find(cccl_build_handle_t handle, std::string_view family = {});
void replace(cccl_build_handle_t handle, std::string_view family, Build build);
void remove(cccl_build_handle_t handle, std::string_view family);

inline bool is_zeroed(cccl_build_handle_t handle) {
  return handle.opaque[0] == 0 && handle.opaque[1] == 0;
}

}  // namespace registry
}  // namespace cccl_c
