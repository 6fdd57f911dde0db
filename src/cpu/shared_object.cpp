#include "cpu/shared_object.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include "error/error.hpp"
#include "error/process.hpp"
#include "jit/toolchain/files.hpp"

namespace cccl_c::cpu {
namespace {

// A file that lasts only until it has been loaded.
struct Scratch {
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (descriptor < 0) return;
    close(descriptor);
    if (!path.empty()) unlink(path.c_str());
  }

  int descriptor = -1;
  std::string path;
};

// dlopen returns the old library for a path that it has seen, and descriptors are reused. So the
// path spells out the inode number, which no loaded file shares, in steps that lead nowhere.
std::string unique_path(std::string_view path, ino_t inode) {
  const size_t name = path.rfind('/') + 1;
  std::string unique(path.substr(0, name));
  for (; inode != 0; inode /= 2) unique += inode % 2 != 0 ? "./" : "/";
  return unique.append(path.substr(name));
}

// Null on failure, with the reason added to `problems`.
void* fill_and_open(int descriptor, std::string_view path, std::string_view image,
                    std::string_view place, std::string& problems) {
  std::string reason;
  try {
    struct stat facts {};
    if (descriptor < 0 || fstat(descriptor, &facts) != 0) jit::check_errno(errno);
    jit::write_file(descriptor, image);
    const std::string unique = unique_path(path, facts.st_ino);
    const NoFork no_fork;
    if (void* handle = dlopen(unique.c_str(), RTLD_NOW | RTLD_LOCAL)) return handle;
    const char* text = dlerror();
    reason = text != nullptr ? text : "dlopen failed";
    if (reason.starts_with(unique)) reason.erase(0, unique.size() + 2);
  } catch (const std::system_error& error) {
    reason = jit::explain_errno(error.code().value());
  }
  problems += fmt::format("{}from {}: {}", problems.empty() ? "" : "; ", place, reason);
  return nullptr;
}

void* open_in_memory(std::string_view image, std::string& problems) {
  // A debugger would take "self" for its own process.
  std::array<char, 32> process{};
  const bool named = readlink("/proc/self", process.data(), process.size() - 1) > 0;
  Scratch file;
  file.descriptor = named ? memfd_create("cccl_c", MFD_CLOEXEC) : -1;
  const std::string path = fmt::format("/proc/{}/fd/{}", process.data(), file.descriptor);
  return fill_and_open(file.descriptor, path, image, "memory", problems);
}

void* open_in_folder(const char* folder, std::string_view image, std::string& problems) {
  Scratch file;
  file.path = fmt::format("{}/cccl_c-XXXXXX", folder);
  file.descriptor = mkostemp(file.path.data(), O_CLOEXEC);
  return fill_and_open(file.descriptor, file.path, image, folder, problems);
}

}  // namespace

SharedObject::SharedObject(std::string image, Resolver resolve) : elf_(image) {
  const Uncancellable whole;
  std::string problems;
  handle_.reset(open_in_memory(image, problems));
  for (const char* folder : {static_cast<const char*>(secure_getenv("TMPDIR")), "/tmp"}) {
    if (handle_ || folder == nullptr || *folder == '\0') continue;
    handle_.reset(open_in_folder(folder, image, problems));
  }
  if (handle_) {
    link_map* loaded = nullptr;
    dlinfo(handle_.get(), RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
    base_ = loaded->l_addr;
    elf_.replace_imports(base_, resolve);
    return;
  }
  throw Error(CCCL_ERROR_TOOLCHAIN, "the compiled CPU code cannot be loaded ({})", problems)
      .hint(
          "set TMPDIR to a writable folder that allows execution; a serialized build needs the "
          "kind of processor and the system libraries that it was made with");
}

void* SharedObject::find(const char* symbol) const { return dlsym(handle_.get(), symbol); }

void SharedObject::Unload::operator()(void* handle) const noexcept {
  const Uncancellable whole;
  const NoFork no_fork;
  dlclose(handle);
}

}  // namespace cccl_c::cpu
