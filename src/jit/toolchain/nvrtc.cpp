#include "jit/toolchain/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <memory>

#include "jit/toolchain/files.hpp"

#define CCCL_C_NVRTC(name) library_.symbol<decltype(name)>(#name)
#define CCCL_C_CHECKED(name, ...) check(CCCL_C_NVRTC(name)(__VA_ARGS__), #name)

namespace cccl_c::jit {
namespace {

const char* explanation_of(int code) {
  switch (code) {
    case NVRTC_ERROR_OUT_OF_MEMORY: return "the compiler ran out of host memory";
    case NVRTC_ERROR_PROGRAM_CREATION_FAILURE: return "the compiler could not set up a program";
    case NVRTC_ERROR_INVALID_INPUT: return "the compiler was given an invalid argument";
    case NVRTC_ERROR_INVALID_PROGRAM: return "the program handle is not valid";
    case NVRTC_ERROR_INVALID_OPTION: return "the compiler does not accept one of its options";
    case NVRTC_ERROR_COMPILATION: return "the source does not compile; the log says why";
    case NVRTC_ERROR_BUILTIN_OPERATION_FAILURE:
      return "the libnvrtc-builtins of the compiler's own version is missing or damaged";
    case NVRTC_ERROR_INTERNAL_ERROR: return "the compiler failed inside";
    default: return "the compiler reported a failure";
  }
}

}  // namespace

Nvrtc::Nvrtc(std::span<const std::string> include_dirs) : library_(kNvrtc, include_dirs) {
  CCCL_C_CHECKED(nvrtcVersion, &version_.major, &version_.minor);
  library_.require_major(version_);
}

NativeError Nvrtc::describe(int code) const {
  const char* name = CCCL_C_NVRTC(nvrtcGetErrorString)(static_cast<nvrtcResult>(code));
  // An unknown code gives "NVRTC_ERROR unknown".
  if (name == nullptr || std::string_view(name).find(' ') != std::string_view::npos) {
    return {CCCL_DOMAIN_NVRTC, code};
  }
  return {CCCL_DOMAIN_NVRTC, code, name, explanation_of(code)};
}

void Nvrtc::check(int code, const char* call, std::string_view log) const {
  if (code == NVRTC_SUCCESS) return;
  const NativeError native = describe(code);
  const std::string what = fmt::format("{} failed with {} ({}): {}", call,
                                       native.name.empty() ? "an unknown code" : native.name, code,
                                       explanation_of(code));
  Error error = code == NVRTC_ERROR_OUT_OF_MEMORY
                    ? Error(CCCL_ERROR_OUT_OF_HOST_MEMORY, "{}", what).hint("free memory and retry")
                    : unusable(kNvrtc, path(), what);
  throw Error(error.log(log).edit([&](ErrorDetails& details) { details.native = native; }));
}

std::vector<int> Nvrtc::architectures() const {
  int count = 0;
  CCCL_C_CHECKED(nvrtcGetNumSupportedArchs, &count);
  std::vector<int> all(static_cast<size_t>(count));
  CCCL_C_CHECKED(nvrtcGetSupportedArchs, all.data());
  return all;
}

Outcome Nvrtc::compile(const std::string& unit, std::span<const Header> headers, int cc,
                       Output output, Strings options) const {
  const Uncancellable uncancellable;
  // NVRTC opens this by its bare name, which fails outside the loader's path unless it is loaded.
  const std::string builtins =
      fmt::format("{}/libnvrtc-builtins.so.{}.{}", folder_of(real_path(path())), version_.major,
                  version_.minor);
  dlopen(builtins.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);

  // The last two keep NVRTC from calling cuInit and from raising the process's stack limit.
  options.insert(options.end(),
                 {fmt::format("-arch={}_{}", output == Output::ptx ? "compute" : "sm", cc),
                  "--no-cache", "--modify-stack-limit=false"});
  if (output == Output::ltoir) options.insert(options.end(), {"-dlto", "-rdc=true"});
  std::vector<const char*> arguments;
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const std::string& option : options) arguments.push_back(option.c_str());
  for (const Header& header : headers) {
    names.push_back(header.name.c_str());
    texts.push_back(header.text.c_str());
  }

  nvrtcProgram program = nullptr;
  auto* const destroy = CCCL_C_NVRTC(nvrtcDestroyProgram);
  // Quoted includes are sought beside the unit, so it lies where there can be no files.
  CCCL_C_CHECKED(nvrtcCreateProgram, &program, unit.c_str(), "/dev/null/cccl_c.cu",
                 static_cast<int>(names.size()), texts.data(), names.data());
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program, destroy);
  const nvrtcResult code = CCCL_C_NVRTC(nvrtcCompileProgram)(
      program, static_cast<int>(arguments.size()), arguments.data());

  const auto fetch = [&](const char* what) {
    const std::string get = fmt::format("nvrtcGet{}", what);
    const std::string get_size = get + "Size";
    size_t size = 0;
    check(library_.symbol<decltype(nvrtcGetPTXSize)>(get_size.c_str())(program, &size),
          get_size.c_str());
    std::string bytes(size, '\0');
    check(library_.symbol<decltype(nvrtcGetPTX)>(get.c_str())(program, bytes.data()), get.c_str());
    return bytes;
  };
  Outcome outcome{.succeeded = code == NVRTC_SUCCESS};
  if (outcome.succeeded) {
    outcome.output = fetch(output == Output::cubin ? "CUBIN"
                           : output == Output::ptx ? "PTX"
                                                   : "LTOIR");
    return outcome;
  }
  outcome.log = fetch("ProgramLog");
  std::erase(outcome.log, '\0');
  const bool blames_input = code == NVRTC_ERROR_COMPILATION || code == NVRTC_ERROR_INVALID_OPTION;
  if (outcome.log.find("catastrophic error: out of memory") != std::string::npos) {
    check(NVRTC_ERROR_OUT_OF_MEMORY, "nvrtcCompileProgram", outcome.log);
  }
  if (!blames_input) check(code, "nvrtcCompileProgram", outcome.log);
  outcome.native = describe(code);
  return outcome;
}

}  // namespace cccl_c::jit
