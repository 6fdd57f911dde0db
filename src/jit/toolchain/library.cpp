#include "jit/toolchain/library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cerrno>

#include "jit/toolchain/files.hpp"

namespace cccl_c::jit {

Library::Library(const Tool& tool, std::span<const std::string> include_dirs) : tool_(&tool) {
  const Found found = find_library(tool, include_dirs);
  if (found.path.empty()) throw not_found(tool, found);
  path_ = found.path;

  const Uncancellable uncancellable;
  errno = 0;
  handle_ = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle_ != nullptr) return;
  if (errno == ENOMEM) throw std::bad_alloc();
  const char* reason = dlerror();  // NOLINT(concurrency-mt-unsafe): per thread in glibc
  throw unusable(tool, path_, reason != nullptr ? reason : "it does not load");
}

void* Library::address_of(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw unusable(*tool_, path_, fmt::format("it has no function {}", name));
  return address;
}

void Library::require_major(Version version) const {
  if (version.major == 13) return;
  throw unusable(
      *tool_, path_,
      fmt::format("it is version {}.{}, and 13.x is needed", version.major, version.minor));
}

}  // namespace cccl_c::jit
