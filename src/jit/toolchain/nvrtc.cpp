#include "jit/toolchain/nvrtc.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include "jit/text.hpp"
#include "support/resource_limits.hpp"

namespace cccl_c::jit {
namespace {

// CUDA 12 knows older GPUs than the kernels are written for.
constexpr int kOldestArchitecture = 75;

const char* explanation_of(int code) {
  switch (code) {
    case NVRTC_ERROR_OUT_OF_MEMORY: return "the compiler ran out of host memory";
    case NVRTC_ERROR_PROGRAM_CREATION_FAILURE: return "the compiler could not set up a program";
    case NVRTC_ERROR_INVALID_INPUT: return "the compiler was given an invalid argument";
    case NVRTC_ERROR_INVALID_PROGRAM: return "the program handle is not valid";
    case NVRTC_ERROR_INVALID_OPTION: return "the compiler does not accept one of its options";
    case NVRTC_ERROR_COMPILATION: return "the source does not compile; the log says why";
    case NVRTC_ERROR_BUILTIN_OPERATION_FAILURE:
      return "the libnvrtc-builtins of the compiler's own version is missing or damaged, or the "
             "libstdc++ that it needs is missing";
    case NVRTC_ERROR_INTERNAL_ERROR: return "the compiler failed inside";
    default: return "the compiler reported a failure";
  }
}

NativeError native_of(const Reply& reply) {
  // An unknown code gives "NVRTC_ERROR unknown".
  if (reply.code_name.empty() || contains(reply.code_name, " "))
    return {CCCL_DOMAIN_NVRTC, reply.code};
  return {CCCL_DOMAIN_NVRTC, reply.code, reply.code_name, explanation_of(reply.code)};
}

Error explain_nvrtc(const Reply& reply, const std::string& path) {
  const NativeError native = native_of(reply);
  const std::string what = fmt::format("{} failed with {} ({}): {}", reply.detail,
                                       native.name.empty() ? "an unknown code" : native.name,
                                       reply.code, explanation_of(reply.code));
  Error error = reply.code == NVRTC_ERROR_OUT_OF_MEMORY
                    ? Error(CCCL_ERROR_OUT_OF_HOST_MEMORY, "{}", what).hint("free memory and retry")
                    : unusable(kNvrtc, path, what);
  return error.log(reply.log).edit([&](ErrorDetails& details) { details.native = native; });
}

}  // namespace

Nvrtc::Nvrtc(std::span<const std::string> include_dirs)
    : library_(kNvrtc, find_nvrtc(include_dirs), explain_nvrtc) {
  keep_using_nvrtc(path());
}

NativeError Nvrtc::describe(int code) const {
  return native_of(library_.call({.kind = Job::Kind::nvrtc_error_name, .code = code}));
}

std::vector<int> Nvrtc::architectures() const {
  std::vector<int> all = library_.call({Job::Kind::nvrtc_architectures}).numbers;
  std::erase_if(all, [](int cc) { return cc < kOldestArchitecture; });
  return all;
}

Outcome Nvrtc::compile(const std::string& unit, std::span<const Header> headers, int cc,
                       Output output, Strings options) const {
  // NVRTC would raise the process's stack limit, and call cuInit for its cache.
  options.insert(options.end(),
                 {fmt::format("-arch={}_{}", output == Output::ptx ? "compute" : "sm", cc),
                  "--modify-stack-limit=false"});
  if (version() >= Version{12, 9}) options.emplace_back("--no-cache");
  if (output == Output::ltoir) options.insert(options.end(), {"-dlto", "-rdc=true"});
  // Threads take address space that a limit may not leave.
  if (memory_limit() < rlim_t{4} << 30) {
    std::erase_if(options,
                  [](const std::string& flag) { return flag.starts_with("--split-compile="); });
  }
  Job job{.kind = Job::Kind::nvrtc_compile, .options = std::move(options)};
  // Quoted includes are sought beside the unit, so it lies where there can be no files.
  job.files.push_back({"/dev/null/cccl_c.cu", unit});
  job.files.insert(job.files.end(), headers.begin(), headers.end());
  job.results.emplace_back(output == Output::cubin ? "CUBIN"
                           : output == Output::ptx ? "PTX"
                                                   : "LTOIR");
  if (output == Output::cubin) job.results.emplace_back("PTX");

  Reply reply = library_.call(std::move(job));
  if (reply.code == NVRTC_SUCCESS) {
    reply.results.resize(2);
    return {.succeeded = true,
            .output = std::move(reply.results[0]),
            .log = std::move(reply.log),
            .ptx = std::move(reply.results[1])};
  }
  if (contains(reply.log, "catastrophic error: out of memory")) {
    reply.code = NVRTC_ERROR_OUT_OF_MEMORY;
    reply.code_name = "NVRTC_ERROR_OUT_OF_MEMORY";
  }
  if (reply.code != NVRTC_ERROR_COMPILATION && reply.code != NVRTC_ERROR_INVALID_OPTION) {
    reply.detail = "nvrtcCompileProgram";
    throw explain_nvrtc(reply, path());
  }
  return {.log = std::move(reply.log), .native = native_of(reply)};
}

}  // namespace cccl_c::jit
