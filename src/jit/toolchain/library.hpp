// NVRTC or nvJitLink: which copy is used, and its version.
#pragma once

#include <string>

#include "jit/helper/job.hpp"
#include "jit/toolchain/locate.hpp"

namespace cccl_c::jit {

struct Version {
  int major = 0;
  int minor = 0;
  auto operator<=>(const Version&) const = default;
  [[nodiscard]] std::string text() const { return fmt::format("{}.{}", major, minor); }
};

class Library {
 public:
  // The error for a reply whose code is a failure of the library's own.
  using Explain = Error (*)(const Reply& reply, const std::string& path);

  // Refuses one that was not found, or whose version is not supported.
  Library(const Tool& tool, const Found& found, Explain explain);

  // Throws unless the job finishes.
  [[nodiscard]] Reply call(Job job) const;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Version version() const { return version_; }

 private:
  const Tool* tool_;
  Explain explain_;
  std::string path_;
  Version version_;
};

}  // namespace cccl_c::jit
