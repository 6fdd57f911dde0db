// A toolkit library, loaded on first use and kept for the life of the process.
#pragma once

#include <string>

#include "jit/toolchain/locate.hpp"

namespace cccl_c::jit {

struct Version {
  int major = 0;
  int minor = 0;
  auto operator<=>(const Version&) const = default;
};

// The loader remembers what is loaded, so we keep nothing, and a failure is tried again.
class Library {
 public:
  Library(const Tool& tool, std::span<const std::string> include_dirs);

  template <class Function>
  Function* symbol(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

  // Refuses a version that is not the one of our headers.
  void require_major(Version version) const;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  [[nodiscard]] void* address_of(const char* name) const;

  const Tool* tool_;
  std::string path_;
  void* handle_ = nullptr;
};

}  // namespace cccl_c::jit
