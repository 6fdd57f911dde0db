// The calls into NVRTC and nvJitLink.
#include <dlfcn.h>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <sys/mman.h>

#include <cerrno>
#include <memory>

#include "jit/helper/job.hpp"
#include "jit/text.hpp"
#include "jit/toolchain/files.hpp"

#define CCCL_C_SYMBOL(name) symbol<decltype(name)>(#name)
#define CCCL_C_CHECKED(name, ...) check(CCCL_C_SYMBOL(name)(__VA_ARGS__), #name)

namespace cccl_c::jit {
namespace {

using End = Reply::End;

// The loader remembers what is loaded, so we keep nothing, and a failure is tried again.
void* load(const std::string& path) {
  errno = 0;
  if (void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) return handle;
  if (errno == ENOMEM) throw std::bad_alloc();
  // The loader does not say why it could not map a file.
  const size_t size = 2 * static_cast<size_t>(stamp_of(path).size) + 1;
  void* room = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) throw std::bad_alloc();
  munmap(room, size);
  return nullptr;
}

class Session {
 public:
  explicit Session(const Job& job) : job_(job) {}

  Reply run() && {
    try {
      handle_ = load(job_.tool);
      if (handle_ == nullptr) {
        const char* reason = dlerror();  // NOLINT(concurrency-mt-unsafe): per thread in glibc
        stop(End::unusable, reason != nullptr ? reason : "it does not load");
      }
      dispatch();
    } catch (const Stop&) {  // NOLINT(bugprone-empty-catch): the reply says why
    }
    if (!job_.is_for_linker() && reply_.code != 0) {
      using Name = decltype(nvrtcGetErrorString);
      auto* const name_of = reinterpret_cast<Name*>(dlsym(handle_, "nvrtcGetErrorString"));
      const char* name = name_of ? name_of(static_cast<nvrtcResult>(reply_.code)) : nullptr;
      if (name != nullptr) reply_.code_name = name;
    }
    return std::move(reply_);
  }

 private:
  struct Stop {};

  [[noreturn]] void stop(End end, std::string detail) {
    reply_.end = end;
    reply_.detail = std::move(detail);
    throw Stop();
  }

  void check(int code, std::string_view call) {
    if (code == 0) return;
    reply_.code = code;
    stop(End::call_failed, std::string(call));
  }

  template <class Function>
  Function* symbol(std::string name) {
    // Every nvJitLink exports the names of its major version's first release.
    if (job_.kind == Job::Kind::link) name = "__" + name + '_' + std::to_string(job_.code) + "_0";
    void* address = dlsym(handle_, name.c_str());
    if (address == nullptr) stop(End::unusable, "it has no function " + name);
    return reinterpret_cast<Function*>(address);
  }

  // Both libraries give a result through a pair of functions, such as nvrtcGetPTXSize and
  // nvrtcGetPTX.
  template <class Handle>
  std::string fetch(Handle handle, const std::string& what) {
    using Result =
        std::conditional_t<std::is_same_v<Handle, nvrtcProgram>, nvrtcResult, nvJitLinkResult>;
    const std::string get = (job_.is_for_linker() ? "nvJitLinkGet" : "nvrtcGet") + what;
    size_t size = 0;
    check(symbol<Result(Handle, size_t*)>(get + "Size")(handle, &size), get + "Size");
    std::string bytes(size, '\0');
    if (size != 0) check(symbol<Result(Handle, char*)>(get)(handle, bytes.data()), get);
    if (what.ends_with("Log")) std::erase(bytes, '\0');
    return bytes;
  }

  void dispatch() {
    switch (job_.kind) {
      case Job::Kind::nvrtc_version: return nvrtc_version();
      case Job::Kind::nvrtc_architectures: return nvrtc_architectures();
      case Job::Kind::nvrtc_compile: return compile();
      case Job::Kind::linker_version: return linker_version();
      case Job::Kind::link: return link();
      default: reply_.code = job_.code;
    }
  }

  void nvrtc_version() {
    reply_.numbers.resize(2);
    CCCL_C_CHECKED(nvrtcVersion, &reply_.numbers[0], &reply_.numbers[1]);
  }

  void nvrtc_architectures() {
    int count = 0;
    CCCL_C_CHECKED(nvrtcGetNumSupportedArchs, &count);
    reply_.numbers.resize(static_cast<size_t>(count));
    CCCL_C_CHECKED(nvrtcGetSupportedArchs, reply_.numbers.data());
  }

  void linker_version() {
    unsigned major = 0;
    unsigned minor = 0;
    CCCL_C_CHECKED(nvJitLinkVersion, &major, &minor);
    reply_.numbers = {static_cast<int>(major), static_cast<int>(minor)};
  }

  void compile() {
    // NVRTC opens this by its bare name, which fails outside the loader's path unless it is loaded.
    nvrtc_version();
    load(std::string(folder_of(real_path(job_.tool))) + "/libnvrtc-builtins.so." +
         std::to_string(reply_.numbers[0]) + '.' + std::to_string(reply_.numbers[1]));

    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const Header& file : job_.files) {
      names.push_back(file.name.c_str());
      texts.push_back(file.text.c_str());
    }
    nvrtcProgram program = nullptr;
    auto* const destroy = CCCL_C_SYMBOL(nvrtcDestroyProgram);
    CCCL_C_CHECKED(nvrtcCreateProgram, &program, texts[0], names[0],
                   static_cast<int>(names.size() - 1), texts.data() + 1, names.data() + 1);
    const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program, destroy);
    reply_.code = CCCL_C_SYMBOL(nvrtcCompileProgram)(program, static_cast<int>(job_.options.size()),
                                                     c_list(job_.options).data());
    reply_.log = fetch(program, "ProgramLog");
    if (reply_.code != NVRTC_SUCCESS) return;
    for (const std::string& what : job_.results) reply_.results.push_back(fetch(program, what));
  }

  void link() {
    std::vector<char*> options = c_list(job_.options);
    nvJitLinkHandle linker = nullptr;
    auto* const destroy = CCCL_C_SYMBOL(nvJitLinkDestroy);
    int code = CCCL_C_SYMBOL(nvJitLinkCreate)(&linker, static_cast<uint32_t>(job_.options.size()),
                                              const_cast<const char**>(options.data()));
    // A failed creation may leave a handle too.
    const std::unique_ptr<nvJitLinkHandle, decltype(destroy)> owner(
        linker != nullptr ? &linker : nullptr, destroy);
    check(code, "nvJitLinkCreate");

    for (const auto& [name, bytes] : job_.files) {
      if (code != NVJITLINK_SUCCESS) break;
      code = CCCL_C_SYMBOL(nvJitLinkAddData)(linker, NVJITLINK_INPUT_ANY, bytes.data(),
                                             bytes.size(), name.c_str());
    }
    if (code == NVJITLINK_SUCCESS) code = CCCL_C_SYMBOL(nvJitLinkComplete)(linker);
    // No input is to blame for this one.
    if (code == NVJITLINK_ERROR_THREADPOOL) check(code, "the link");
    reply_.code = code;
    reply_.log = fetch(linker, "ErrorLog");
    // Some errors come with a code of 0.
    if (code != NVJITLINK_SUCCESS || contains_any(reply_.log, {"error", "ERROR", "fatal"})) return;
    reply_.log += fetch(linker, "InfoLog");
    reply_.results.push_back(fetch(linker, job_.results.at(0)));
  }

  const Job& job_;
  void* handle_ = nullptr;
  Reply reply_;
};

}  // namespace

Reply call_library(const Job& job) { return Session(job).run(); }

}  // namespace cccl_c::jit
