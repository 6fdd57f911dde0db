#include "jit/toolchain/nvjitlink.hpp"

#include <fmt/format.h>
#include <nvJitLink.h>

#include <array>
#include <memory>

#include "jit/text.hpp"
#include "jit/toolchain/files.hpp"

// Every 13.x exports the names of 13.0.
#define CCCL_C_NVJITLINK(name) library_.symbol<decltype(name)>("__" #name "_13_0")

namespace cccl_c::jit {
namespace {

struct Code {
  nvJitLinkResult value;
  const char* name;
  const char* explanation;
};

#define CCCL_C_CODE(name, explanation) \
  Code { NVJITLINK_ERROR_##name, "NVJITLINK_ERROR_" #name, explanation }
constexpr std::array kCodes{
    CCCL_C_CODE(UNRECOGNIZED_OPTION, "the linker does not accept one of its options"),
    CCCL_C_CODE(MISSING_ARCH, "the linker was given no architecture"),
    CCCL_C_CODE(INVALID_INPUT, "an input is damaged or not of its stated kind"),
    CCCL_C_CODE(PTX_COMPILE, "the linked code could not be assembled; the log says why"),
    CCCL_C_CODE(NVVM_COMPILE, "the LTO-IR could not be combined; the log says why"),
    CCCL_C_CODE(INTERNAL, "the link failed; the log may say why"),
    CCCL_C_CODE(THREADPOOL, "the linker could not start its threads"),
    CCCL_C_CODE(UNRECOGNIZED_INPUT, "an input is of no kind that the linker knows"),
    CCCL_C_CODE(FINALIZE, "the linker could not finish the code for this GPU"),
    CCCL_C_CODE(NULL_INPUT, "the linker was given a null pointer"),
    CCCL_C_CODE(INCOMPATIBLE_OPTIONS, "two of the linker's options contradict each other"),
    CCCL_C_CODE(INCORRECT_INPUT_TYPE, "an input is not of its stated kind"),
    CCCL_C_CODE(ARCH_MISMATCH, "an input was compiled for another architecture"),
    CCCL_C_CODE(OUTDATED_LIBRARY, "an input comes from a newer toolkit than the linker"),
    CCCL_C_CODE(MISSING_FATBIN, "an object file holds no GPU code"),
    CCCL_C_CODE(UNRECOGNIZED_ARCH, "the linker does not know this architecture"),
    CCCL_C_CODE(UNSUPPORTED_ARCH, "the linker does not support this architecture"),
    CCCL_C_CODE(LTO_NOT_ENABLED, "LTO-IR was given to a link without -lto"),
};

}  // namespace

NvJitLink::NvJitLink(std::span<const std::string> include_dirs)
    : library_(kNvJitLink, include_dirs) {
  unsigned major = 0;
  unsigned minor = 0;
  check(library_.symbol<decltype(nvJitLinkVersion)>("nvJitLinkVersion")(&major, &minor),
        "nvJitLinkVersion");
  version_ = {static_cast<int>(major), static_cast<int>(minor)};
  library_.require_major(version_);
}

NativeError NvJitLink::describe(int code) {
  for (const Code& known : kCodes) {
    if (known.value == code) return {CCCL_DOMAIN_NVJITLINK, code, known.name, known.explanation};
  }
  return {CCCL_DOMAIN_NVJITLINK, code};
}

void NvJitLink::check(int code, std::string_view call) const {
  if (code == NVJITLINK_SUCCESS) return;
  const NativeError native = describe(code);
  const std::string what = fmt::format("{} failed with {} ({})", call,
                                       native.name.empty() ? "an unknown code" : native.name, code);
  throw unusable(kNvJitLink, path(), what).edit([&](ErrorDetails& details) {
    details.native = native;
  });
}

void NvJitLink::require_match(const Nvrtc& nvrtc) const {
  if (version_ >= nvrtc.version()) return;
  throw unusable(
      kNvJitLink, path(),
      fmt::format("it is version {}.{}, older than NVRTC {}.{} at {}", version_.major,
                  version_.minor, nvrtc.version().major, nvrtc.version().minor, nvrtc.path()));
}

Outcome NvJitLink::link(std::span<const LinkInput> inputs, int cc, Output output,
                        Strings options) const {
  const Uncancellable uncancellable;
  // With its cache on, nvJitLink calls cuInit.
  options.insert(options.end(), {fmt::format("-arch=sm_{}", cc), "-lto", "-no-cache"});
  if (output == Output::ptx) options.emplace_back("-ptx");
  std::vector<const char*> arguments;
  for (const std::string& option : options) arguments.push_back(option.c_str());

  nvJitLinkHandle handle = nullptr;
  auto* const destroy = CCCL_C_NVJITLINK(nvJitLinkDestroy);
  nvJitLinkResult code = CCCL_C_NVJITLINK(nvJitLinkCreate)(
      &handle, static_cast<uint32_t>(arguments.size()), arguments.data());
  // A failed creation may leave a handle too.
  const std::unique_ptr<nvJitLinkHandle, decltype(destroy)> owner(
      handle != nullptr ? &handle : nullptr, destroy);
  check(code, "nvJitLinkCreate");

  for (const LinkInput& input : inputs) {
    if (code != NVJITLINK_SUCCESS) break;
    code = CCCL_C_NVJITLINK(nvJitLinkAddData)(handle, NVJITLINK_INPUT_ANY, input.bytes.data(),
                                              input.bytes.size(), input.name.c_str());
  }
  if (code == NVJITLINK_SUCCESS) code = CCCL_C_NVJITLINK(nvJitLinkComplete)(handle);
  // No input is to blame for this one.
  if (code == NVJITLINK_ERROR_THREADPOOL) check(code, "the link");

  const auto fetch = [&](const char* what) {
    const auto call = [&](const char* suffix, auto* result) {
      const std::string name = fmt::format("nvJitLinkGet{}{}", what, suffix);
      using Get = nvJitLinkResult(nvJitLinkHandle, decltype(result));
      check(library_.symbol<Get>(fmt::format("__{}_13_0", name).c_str())(handle, result), name);
    };
    size_t size = 0;
    call("Size", &size);
    std::string bytes(size, '\0');
    if (size != 0) call("", bytes.data());
    return bytes;
  };
  Outcome outcome{.log = fetch("ErrorLog")};
  std::erase(outcome.log, '\0');
  // Some errors come with a code of 0.
  outcome.succeeded =
      code == NVJITLINK_SUCCESS && !contains_any(outcome.log, {"error", "ERROR", "fatal"});
  if (outcome.succeeded) {
    outcome.output = fetch(output == Output::cubin ? "LinkedCubin" : "LinkedPtx");
  } else if (code != NVJITLINK_SUCCESS) {
    outcome.native = describe(code);
  }
  return outcome;
}

}  // namespace cccl_c::jit
