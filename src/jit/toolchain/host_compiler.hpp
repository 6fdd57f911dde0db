// The system's C++ compiler, for the CPU target.
#pragma once

#include "jit/toolchain/files.hpp"
#include "jit/toolchain/nvrtc.hpp"

namespace cccl_c::jit {

// Works in a private folder that lasts as long as the object.
class HostCompiler {
 public:
  enum class Output : uint8_t { shared_object, assembly };

  HostCompiler();

  [[nodiscard]] const std::string& path() const { return path_; }
  // The first line of its answer to --version.
  [[nodiscard]] std::string version() const;

  // `headers` are found before those of any folder in `options`.
  [[nodiscard]] Outcome compile(std::string_view unit, std::span<const Header> headers,
                                Output output, const Strings& options) const;

 private:
  [[nodiscard]] Outcome run(Strings arguments) const;

  std::string path_;
  PrivateFolder folder_;
};

}  // namespace cccl_c::jit
