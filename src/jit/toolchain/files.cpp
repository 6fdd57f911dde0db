#include "jit/toolchain/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "error/error.hpp"

namespace cccl_c::jit {
namespace {

// An open file. The thread cannot be cancelled while one lives.
class Descriptor {
 public:
  Descriptor(int folder, const char* path, int flags) noexcept
      : number_(openat(folder, path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  [[nodiscard]] int number() const { return number_; }

 private:
  Uncancellable uncancellable_;
  int number_;
};

// Unlike nftw and std::filesystem, needs no memory.
void remove_tree(int parent, const char* name) noexcept {
  if (unlinkat(parent, name, 0) == 0) return;
  const Descriptor folder(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  alignas(dirent64) std::array<char, 1024> entries;
  for (ssize_t size = 0;
       (size = getdents64(folder.number(), entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      const std::string_view child = entry->d_name;
      if (child != "." && child != "..") remove_tree(folder.number(), entry->d_name);
      at += entry->d_reclen;
    }
  }
  unlinkat(parent, name, AT_REMOVEDIR);
}

[[noreturn]] void fail_to_write(std::string_view path, int code) {
  throw Error(CCCL_ERROR_TOOLCHAIN, "cannot write the host compiler's files to {}: {}", path,
              explain_errno(code))
      .hint("set TMPDIR to a writable folder with free space");
}

}  // namespace

const char* explain_errno(int code) {
  if (code == ENOMEM) throw std::bad_alloc();
  const char* text = strerrordesc_np(code);
  return text != nullptr ? text : "unknown error";
}

Stamp stamp_of(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return {};
  if (!S_ISREG(facts.st_mode)) {
    return {S_ISDIR(facts.st_mode) ? Stamp::Kind::folder : Stamp::Kind::other};
  }
  const auto ns = [](const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return {Stamp::Kind::file, facts.st_ino, facts.st_size, ns(facts.st_mtim), ns(facts.st_ctim)};
}

std::optional<std::string> read_file(const std::string& path) {
  const Descriptor file(AT_FDCWD, path.c_str(), O_RDONLY);
  if (file.number() < 0) return std::nullopt;
  std::string bytes;
  std::array<char, 16384> chunk;
  while (const ssize_t size = TEMP_FAILURE_RETRY(read(file.number(), chunk.data(), chunk.size()))) {
    if (size < 0) return std::nullopt;
    bytes.append(chunk.data(), static_cast<size_t>(size));
  }
  return bytes;
}

std::string absolute_path(std::string_view path) {
  std::array<char, PATH_MAX> here;
  if (path.starts_with('/') || getcwd(here.data(), here.size()) == nullptr) {
    return std::string(path);
  }
  return fmt::format("{}/{}", here.data(), path);
}

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved;
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

std::string_view folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : path.substr(0, slash);
}

std::string_view environment_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

PrivateFolder::PrivateFolder() {
  int code = 0;
  const std::string_view chosen = environment_variable("TMPDIR");
  for (const std::string_view parent : {chosen, std::string_view("/tmp")}) {
    if (parent.empty()) continue;
    path_ = absolute_path(parent) + "/cccl_c-XXXXXX";
    if (mkdtemp(path_.data()) != nullptr) return;
    if (code == 0) code = errno;
  }
  fail_to_write(chosen.empty() ? "/tmp" : chosen, code);
}

PrivateFolder::~PrivateFolder() { remove_tree(AT_FDCWD, path_.c_str()); }

std::string PrivateFolder::path(std::string_view name) const {
  return fmt::format("{}/{}", path_, name);
}

void PrivateFolder::write(std::string_view name, std::string_view bytes) const {
  for (size_t slash = 0; (slash = name.find('/', slash + 1)) != std::string_view::npos;) {
    mkdir(path(name.substr(0, slash)).c_str(), S_IRWXU);
  }
  const Descriptor file(AT_FDCWD, path(name).c_str(), O_WRONLY | O_CREAT | O_TRUNC);
  if (file.number() < 0) fail_to_write(path_, errno);
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(::write(file.number(), bytes.data(), bytes.size()));
    if (size < 0) fail_to_write(path_, errno);
    bytes.remove_prefix(static_cast<size_t>(size));
  }
}

}  // namespace cccl_c::jit
