#include "jit/toolchain/nvjitlink.hpp"

#include <fmt/format.h>
#include <nvJitLink.h>

#include <array>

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

Error explain_nvjitlink(const Reply& reply, const std::string& path) {
  const NativeError native = NvJitLink::describe(reply.code);
  const std::string what =
      fmt::format("{} failed with {} ({})", reply.detail,
                  native.name.empty() ? "an unknown code" : native.name, reply.code);
  return unusable(kNvJitLink, path, what).edit([&](ErrorDetails& details) {
    details.native = native;
  });
}

}  // namespace

NvJitLink::NvJitLink(std::span<const std::string> include_dirs)
    : library_(kNvJitLink, include_dirs, explain_nvjitlink) {}

NativeError NvJitLink::describe(int code) {
  for (const Code& known : kCodes) {
    if (known.value == code) return {CCCL_DOMAIN_NVJITLINK, code, known.name, known.explanation};
  }
  return {CCCL_DOMAIN_NVJITLINK, code};
}

void NvJitLink::require_match(const Nvrtc& nvrtc) const {
  if (version() >= nvrtc.version()) return;
  throw unusable(
      kNvJitLink, path(),
      fmt::format("it is version {}.{}, older than NVRTC {}.{} at {}", version().major,
                  version().minor, nvrtc.version().major, nvrtc.version().minor, nvrtc.path()));
}

Outcome NvJitLink::link(std::span<const LinkInput> inputs, int cc, Output output,
                        Strings options) const {
  // With its cache on, nvJitLink calls cuInit.
  options.insert(options.end(), {fmt::format("-arch=sm_{}", cc), "-no-cache"});
  if (!inputs.front().name.ends_with(".ptx")) options.emplace_back("-lto");
  if (output == Output::ptx) options.emplace_back("-ptx");
  Job job{.kind = Job::Kind::link, .options = std::move(options)};
  for (const LinkInput& input : inputs) job.files.push_back({input.name, std::string(input.bytes)});
  job.results.emplace_back(output == Output::cubin ? "LinkedCubin" : "LinkedPtx");

  // The first input is the library's own.
  Reply reply = with_context([&] { return library_.call(std::move(job)); },
                             [&](Error& error) {
                               if (error.status() == CCCL_ERROR_LINK && inputs.size() == 2)
                                 error.argument(inputs[1].name);
                             });
  Outcome outcome{.succeeded = !reply.results.empty(), .log = std::move(reply.log)};
  if (outcome.succeeded) outcome.output = std::move(reply.results.front());
  if (reply.code != NVJITLINK_SUCCESS) outcome.native = describe(reply.code);
  return outcome;
}

}  // namespace cccl_c::jit
