#include <fmt/format.h>

#include "jit/compile.hpp"
#include "jit/toolchain/host_compiler.hpp"
#include "jit/toolchain/nvjitlink.hpp"
#include "jit/toolchain/perform.hpp"
#include "support/driver_library.hpp"

namespace cccl_c::jit {
namespace {

std::string entry(std::string_view title, const std::function<std::string()>& describe) {
  try {
    return fmt::format("{}: {}\n", title, describe());
  } catch (const Error& error) {
    if (error.status() != CCCL_ERROR_TOOLCHAIN || error.details() == nullptr) throw;
    return fmt::format("{}: {}\n  fix: {}\n", title, error.what(), error.details()->hint);
  }
}

std::string version_and_path(const Tool& tool, const auto& library) {
  if (const int driver = driver_version(Loading::allowed);
      driver != 0 && major_of(driver) < library.version().major) {
    throw unusable(tool, library.path(),
                   fmt::format("it is version {}, whose code a driver for CUDA {} cannot run",
                               library.version().text(), spell_cuda_version(driver)));
  }
  return fmt::format("{} at {}", library.version().text(), library.path());
}

std::string describe_nvrtc() {
  const Nvrtc nvrtc({});
  const std::vector<int> all = nvrtc.architectures();
  if (all.empty()) throw unusable(kNvrtc, nvrtc.path(), "it supports no architecture");
  // Only a compilation shows whether libnvrtc-builtins is there.
  (void)nvrtc.compile("", {}, all.front(), Nvrtc::Output::ptx, {"--minimal"});
  return fmt::format("{}, for sm_{}", version_and_path(kNvrtc, nvrtc), fmt::join(all, " sm_"));
}

std::string describe_linker() {
  if (find_nvrtc({}).path.empty()) return "not sought, since it must fit NVRTC";
  return version_and_path(kNvJitLink, NvJitLink(Nvrtc({}), {}));
}

std::string describe_headers() {
  const Strings folders = find_toolkit_headers({});
  const Strings missing = missing_toolkit_headers(folders);
  std::string found = fmt::to_string(fmt::join(folders, ", "));
  if (missing.empty()) return found;
  throw Error(CCCL_ERROR_TOOLCHAIN, "{}; only source that includes them needs them",
              folders.empty()
                  ? "not found"
                  : fmt::format("{}, but not <{}> and the like", found, fmt::join(missing, ">, <")))
      .hint("{}, or set CUDA_HOME to a toolkit", how_to_install_headers());
}

std::string describe_host_compiler() {
  const HostCompiler compiler;
  return fmt::format("{} at {}", compiler.version(), compiler.path());
}

}  // namespace

std::string toolchain_report() {
  std::string report = entry("NVRTC", describe_nvrtc);
  report += entry("nvJitLink", describe_linker);
  report += entry("toolkit headers", describe_headers);
  report += entry("host compiler", describe_host_compiler);
  return report + entry("helper process", describe_helper);
}

}  // namespace cccl_c::jit
