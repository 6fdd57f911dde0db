#include "jit/toolchain/nvjitlink.hpp"

#include <fmt/format.h>

#include <array>

#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

struct Code {
  int value;
  const char* name;
  const char* explanation;
};

// By number, since older headers lack some.
constexpr int kOutdatedLibrary = 14;
#define CCCL_C_CODE(number, name, explanation) \
  Code { number, "NVJITLINK_ERROR_" #name, explanation }
constexpr std::array kCodes{
    CCCL_C_CODE(1, UNRECOGNIZED_OPTION, "the linker does not accept one of its options"),
    CCCL_C_CODE(2, MISSING_ARCH, "the linker was given no architecture"),
    CCCL_C_CODE(3, INVALID_INPUT, "an input is damaged or not of its stated kind"),
    CCCL_C_CODE(4, PTX_COMPILE, "the linked code could not be assembled; the log says why"),
    CCCL_C_CODE(5, NVVM_COMPILE, "the LTO-IR could not be combined; the log says why"),
    CCCL_C_CODE(6, INTERNAL, "the link failed; the log may say why"),
    CCCL_C_CODE(7, THREADPOOL, "the linker could not start its threads"),
    CCCL_C_CODE(8, UNRECOGNIZED_INPUT, "an input is of no kind that the linker knows"),
    CCCL_C_CODE(9, FINALIZE, "the linker could not finish the code for this GPU"),
    CCCL_C_CODE(10, NULL_INPUT, "the linker was given a null pointer"),
    CCCL_C_CODE(11, INCOMPATIBLE_OPTIONS, "two of the linker's options contradict each other"),
    CCCL_C_CODE(12, INCORRECT_INPUT_TYPE, "an input is not of its stated kind"),
    CCCL_C_CODE(13, ARCH_MISMATCH, "an input was compiled for another architecture"),
    CCCL_C_CODE(kOutdatedLibrary, OUTDATED_LIBRARY,
                "an input comes from a newer toolkit than the linker"),
    CCCL_C_CODE(15, MISSING_FATBIN, "an object file holds no GPU code"),
    CCCL_C_CODE(16, UNRECOGNIZED_ARCH, "the linker does not know this architecture"),
    CCCL_C_CODE(17, UNSUPPORTED_ARCH, "the linker does not support this architecture"),
    CCCL_C_CODE(18, LTO_NOT_ENABLED, "LTO-IR was given to a link without -lto"),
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

// Takes linkers off the list up to the first that is at least `oldest`. If there is none, throws
// the fault of the first.
Library take_linker(std::vector<Found>& linkers, Version oldest, std::string_view reader_of) {
  std::optional<Error> first_fault;
  while (!linkers.empty()) {
    const Found found = std::move(linkers.front());
    linkers.erase(linkers.begin());
    try {
      Library linker(kNvJitLink, found, explain_nvjitlink);
      if (linker.version() >= oldest) return linker;
      throw unusable(
          kNvJitLink, linker.path(),
          fmt::format("it is version {}, older than {}", linker.version().text(), reader_of));
    } catch (const Error& error) {
      if (error.status() != CCCL_ERROR_TOOLCHAIN) throw;
      if (!first_fault) first_fault = error;
    }
  }
  throw Error(first_fault.value());
}

}  // namespace

NvJitLink::NvJitLink(const Nvrtc& nvrtc, std::span<const std::string> include_dirs)
    : others_(find_linkers(nvrtc.path(), include_dirs)),
      library_(take_linker(others_, nvrtc.version(),
                           fmt::format("NVRTC {} at {}", nvrtc.version().text(), nvrtc.path()))) {}

NativeError NvJitLink::describe(int code) {
  for (const Code& known : kCodes) {
    if (known.value == code) return {CCCL_DOMAIN_NVJITLINK, code, known.name, known.explanation};
  }
  return {CCCL_DOMAIN_NVJITLINK, code};
}

bool NvJitLink::is_too_old_for(const Outcome& outcome) {
  return !outcome.succeeded && (contains(outcome.log, "newer version") ||
                                (outcome.native && outcome.native->code == kOutdatedLibrary));
}

Outcome NvJitLink::link(std::span<const LinkInput> inputs, int cc, Output output,
                        const Strings& options) {
  for (;;) {
    Outcome outcome = try_link(inputs, cc, output, options);
    if (!is_too_old_for(outcome) || others_.empty()) return outcome;
    try {
      library_ = take_linker(others_, {version().major, version().minor + 1}, "the LTO-IR");
    } catch (const Error& error) {
      if (error.status() != CCCL_ERROR_TOOLCHAIN) throw;
      return outcome;
    }
  }
}

Outcome NvJitLink::try_link(std::span<const LinkInput> inputs, int cc, Output output,
                            Strings options) const {
  options.push_back(fmt::format("-arch=sm_{}", cc));
  // With its cache on, nvJitLink calls cuInit, and a hit lacks the log that gives the stack frames.
  options.emplace_back(version() >= Version{12, 5} ? "-no-cache" : "--no-cache");
  if (!inputs.front().name.ends_with(".ptx")) options.emplace_back("-lto");
  if (output == Output::ptx) options.emplace_back("-ptx");
  Job job{.kind = Job::Kind::link, .options = std::move(options), .code = version().major};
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
  if (reply.code != 0) outcome.native = describe(reply.code);
  return outcome;
}

}  // namespace cccl_c::jit
