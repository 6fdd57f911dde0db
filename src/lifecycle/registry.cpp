#include "lifecycle/registry.hpp"

#include <map>

#include "error/process.hpp"
#include "model/rules.hpp"

namespace cccl_c::registry {
namespace {

using Builds = std::map<uint64_t, std::shared_ptr<const Build>>;

constinit ProcessMutex mutex;
constinit uint64_t last_id = 0;

Builds& builds() {
  static Immortal<Builds> all;
  return *all;
}

// Tells a handle from uninitialised bytes, and from one that another process made.
uint64_t seal(uint64_t id) {
  static const uint64_t salt = fresh_nonce();
  return id * 0x9E3779B97F4A7C15 ^ salt;
}

Builds::iterator locate(cccl_build_handle_t handle, std::string_view family) {
  const auto refuse = [&](const char* fault) {
    return refusal(CCCL_ERROR_INVALID_BUILD, "build", "{}", fault)
        .hint("use a cccl_device_{}_build_result_t that a build filled, and check its status",
              family.empty() ? "ALGORITHM" : family);
  };
  if (is_zeroed(handle)) throw refuse("is zeroed: it was never built, failed, or was cleaned up");
  if (handle.opaque[1] != seal(handle.opaque[0])) {
    throw refuse("is uninitialised, overwritten, or from another process");
  }
  const auto entry = builds().find(handle.opaque[0]);
  if (entry == builds().end()) {
    throw refuse("was cleaned up through another copy")
        .hint("all copies name one build: clean it up once, after its last use");
  }
  if (const char* actual = entry->second->program->spec().description->family;
      !family.empty() && actual != family) {
    throw refusal(CCCL_ERROR_INVALID_BUILD, "build", "is a {} build, not a {} build", actual,
                  family)
        .hint("pass it to the cccl_device_{} functions", actual);
  }
  return entry;
}

}  // namespace

cccl_build_handle_t add(Build build) {
  build.tag = std::make_shared<deferred::BuildTag>();
  const auto shared = std::make_shared<const Build>(std::move(build));
  const std::lock_guard lock(mutex);
  const uint64_t id = ++last_id;
  builds().emplace(id, shared);
  return {{id, seal(id)}};
}

std::shared_ptr<const Build> find(cccl_build_handle_t handle, std::string_view family) {
  const std::lock_guard lock(mutex);
  return locate(handle, family)->second;
}

// In these two, the old build is released after the lock, since that may unload its code.

void replace(cccl_build_handle_t handle, std::string_view family, Build build) {
  auto other = std::make_shared<const Build>(std::move(build));
  const std::lock_guard lock(mutex);
  locate(handle, family)->second.swap(other);
}

void remove(cccl_build_handle_t handle, std::string_view family) {
  Builds::node_type removed;
  const std::lock_guard lock(mutex);
  removed = builds().extract(locate(handle, family));
}

}  // namespace cccl_c::registry
