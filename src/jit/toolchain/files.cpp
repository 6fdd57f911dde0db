#include "jit/toolchain/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <system_error>

#include "support/resource_limits.hpp"

namespace cccl_c::jit {
namespace {

Descriptor open_file(const char* path, int flags) {
  return Descriptor(open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

// Whatever the caller's is. glibc gives this one without allocating.
locale_t c_locale() { return newlocale(LC_ALL_MASK, "C", nullptr); }

using Path = std::array<char, PATH_MAX>;

// Extends the path of a folder to one of its entries. False if there is none.
bool descend(Path& path) noexcept {
  const Descriptor folder = open_file(path.data(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  alignas(dirent64) std::array<char, 1024> entries;
  const ssize_t size = syscall(SYS_getdents64, folder.get(), entries.data(), entries.size());
  for (ssize_t at = 0; at < size;) {
    const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
    at += entry->d_reclen;
    const std::string_view child = entry->d_name;
    const size_t end = std::strlen(path.data());
    if (child == "." || child == ".." || end + child.size() + 2 > path.size()) continue;
    path[end] = '/';
    std::memcpy(&path[end + 1], entry->d_name, child.size() + 1);
    return true;
  }
  return false;
}

// Unlike nftw and std::filesystem, needs no memory and just one descriptor.
void remove_tree(const std::string& root) noexcept {
  Path path{};
  root.copy(path.data(), path.size() - 1);
  while (std::strlen(path.data()) >= root.size()) {
    if (std::remove(path.data()) == 0) {
      *std::strrchr(path.data(), '/') = 0;
    } else if (!descend(path)) {
      return;
    }
  }
}

}  // namespace

void check_errno(int code) {
  if (code == ENOMEM) throw std::bad_alloc();
  if (code != 0) throw std::system_error(code, std::generic_category());
}

const char* explain_errno(int code) {
  if (code == ENOMEM) throw std::bad_alloc();
  return strerror_l(code, c_locale());
}

Stamp stamp_of(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return {};
  const bool is_folder = S_ISDIR(facts.st_mode);
  if (!S_ISREG(facts.st_mode) && !is_folder) return {Stamp::Kind::other};
  const Stamp::Kind kind = is_folder ? Stamp::Kind::folder : Stamp::Kind::file;
  if (is_folder && !path.ends_with('/')) return {kind};
  const auto ns = [](const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return {kind, facts.st_ino, facts.st_size, ns(facts.st_mtim), ns(facts.st_ctim)};
}

std::optional<std::string> read_file(const std::string& path) {
  const Uncancellable uncancellable;
  const Descriptor file = open_file(path.c_str(), O_RDONLY);
  if (!file) return std::nullopt;
  std::string bytes;
  std::array<char, 4096> chunk;
  while (const ssize_t size = TEMP_FAILURE_RETRY(read(file.get(), chunk.data(), chunk.size()))) {
    if (size < 0) return std::nullopt;
    bytes.append(chunk.data(), static_cast<size_t>(size));
  }
  return bytes;
}

void write_file(int descriptor, std::string_view bytes) {
  if (bytes.size() > soft_limit(RLIMIT_FSIZE)) check_errno(EFBIG);
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (size < 0) check_errno(errno);
    bytes.remove_prefix(static_cast<size_t>(size));
  }
}

std::string absolute_path(std::string_view path) {
  std::array<char, PATH_MAX> here;
  if (path.starts_with('/') || getcwd(here.data(), here.size()) == nullptr) {
    return std::string(path);
  }
  return std::string(here.data()).append("/").append(path);
}

std::optional<std::set<std::string>> names_in(const std::string& folder) {
  const Uncancellable whole;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing) return std::nullopt;
  std::set<std::string> names;
  while (const dirent* entry = readdir(listing.get())) names.emplace(entry->d_name);
  return names;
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

bool variable_is(const char* name, std::initializer_list<const char*> values) {
  const char* const set = secure_getenv(name);
  return set != nullptr && std::ranges::any_of(values, [&](const char* value) {
           return strcasecmp_l(set, value, c_locale()) == 0;
         });
}

std::string temporary_folder() {
  const std::string chosen(environment_variable("TMPDIR"));
  const auto is_usable = [](const std::string& folder) {
    return faccessat(AT_FDCWD, (folder + "/.").c_str(), W_OK | X_OK, AT_EACCESS) == 0;
  };
  return !chosen.empty() && (is_usable(chosen) || !is_usable("/tmp")) ? absolute_path(chosen)
                                                                      : "/tmp";
}

PrivateFolder::PrivateFolder(const std::string& parent) : path_(parent + "/cccl_c-XXXXXX") {
  spare_ = open_file("/", O_PATH);
  if (!spare_ || mkdtemp(path_.data()) == nullptr) check_errno(errno);
}

PrivateFolder::~PrivateFolder() {
  const Uncancellable uncancellable;
  spare_ = {};
  remove_tree(path_);
}

std::string PrivateFolder::path(std::string_view name) const { return (path_ + '/').append(name); }

void PrivateFolder::write(std::string_view name, std::string_view bytes) const {
  for (size_t slash = 0; (slash = name.find('/', slash + 1)) != std::string_view::npos;) {
    mkdir(path(name.substr(0, slash)).c_str(), S_IRWXU);
  }
  const Descriptor file = open_file(path(name).c_str(), O_WRONLY | O_CREAT | O_TRUNC);
  if (!file) check_errno(errno);
  write_file(file.get(), bytes);
}

}  // namespace cccl_c::jit
