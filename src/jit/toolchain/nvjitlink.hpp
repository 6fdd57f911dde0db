// nvJitLink, the linker of LTO-IR.
#pragma once

#include <string_view>

#include "jit/toolchain/nvrtc.hpp"

namespace cccl_c::jit {

struct LinkInput {
  std::string name;
  std::string_view bytes;
};

class NvJitLink {
 public:
  enum class Output : uint8_t { cubin, ptx };

  // The first that is found and can read this compiler's output.
  NvJitLink(const Nvrtc& nvrtc, std::span<const std::string> include_dirs);

  [[nodiscard]] const std::string& path() const { return library_.path(); }
  [[nodiscard]] Version version() const { return library_.version(); }
  // The library has no function for this.
  static NativeError describe(int code);

  // The inputs are LTO-IR, or else PTX with names that end in ".ptx".
  // Throws for each failure but those of the inputs. If they are newer than this linker, it changes
  // to a newer one where there is any.
  [[nodiscard]] Outcome link(std::span<const LinkInput> inputs, int cc, Output output,
                             const Strings& options);

  static bool is_too_old_for(const Outcome& outcome);

 private:
  [[nodiscard]] Outcome try_link(std::span<const LinkInput> inputs, int cc, Output output,
                                 Strings options) const;

  std::vector<Found> others_;  // not yet tried
  Library library_;
};

}  // namespace cccl_c::jit
