#include "lifecycle/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <system_error>

#include "jit/toolchain/files.hpp"
#include "lifecycle/cache.hpp"
#include "support/resource_limits.hpp"

namespace cccl_c::cache {
namespace {

constexpr uint64_t kDefaultMostBytes = uint64_t{512} << 20;
constexpr std::string_view kEntrySuffix = ".cccl_c";
constexpr std::string_view kDraftSuffix = ".cccl_c-draft";
constexpr time_t kDraftLifeSeconds = 600;  // an older one's writer has died

std::string folder_path() {
  if (const auto own = jit::environment_variable("CCCL_C_CACHE_DIR"); !own.empty())
    return std::string(own);
  if (const auto xdg = jit::environment_variable("XDG_CACHE_HOME"); xdg.starts_with('/')) {
    return fmt::format("{}/cccl_c", xdg);
  }
  const auto home = jit::environment_variable("HOME");
  return home.empty() ? "" : fmt::format("{}/.cache/cccl_c", home);
}

// A number of bytes, optionally followed by K, M or G.
uint64_t size_cap() {
  const std::string_view text = jit::environment_variable("CCCL_C_CACHE_MAX_BYTES");
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{}) return kDefaultMostBytes;
  const size_t at = text.find_first_not_of(' ', end - text.begin());
  if (at == std::string_view::npos) return number;
  const size_t unit = std::string_view("BbKkMmGg").find(text[at]);
  return unit != std::string_view::npos && number >> 33 == 0 ? number << (unit / 2 * 10)
                                                             : kDefaultMostBytes;
}

bool is_private(const struct stat& facts) {
  return facts.st_uid == geteuid() && (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// Calls read or write until all of `bytes` is done.
template <class Io>
bool transfer(Io io, const Descriptor& file, std::string& bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t step = io(file.get(), &bytes[done], bytes.size() - done);
    if (step < 0 && errno == EINTR) continue;
    if (step <= 0) return false;
    done += step;
  }
  return true;
}

}  // namespace

DiskCache::DiskCache() : path_(folder_path()), most_bytes_(size_cap()) {
  open_folder();
  if (!folder_) count(CCCL_CACHE_DISK_ERRORS);
}

void DiskCache::open_folder() {
  if (path_.empty()) {
    problem_ = "HOME is not set";
    return;
  }
  for (size_t end = 0; end != std::string::npos;) {
    end = path_.find('/', end + 1);
    mkdir(path_.substr(0, end).c_str(), S_IRWXU);
  }
  Descriptor folder(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct stat facts {};
  if (!folder || fstat(folder.get(), &facts) != 0) {
    problem_ = std::generic_category().message(errno);
  } else if (!is_private(facts)) {
    problem_ = "another user owns it or can write to it";
  } else {
    folder_ = std::move(folder);
  }
}

// An entry is its key, which guards against a renamed file, and then its contents.
void DiskCache::load(const std::string& key, Callback<std::string_view> take) const {
  if (!folder_) return;
  const std::string name = key + std::string(kEntrySuffix);
  const Descriptor file(
      openat(folder_.get(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file && errno == ENOENT) return;
  struct stat facts {};
  if (file && fstat(file.get(), &facts) == 0 && S_ISREG(facts.st_mode) && is_private(facts) &&
      static_cast<uint64_t>(facts.st_size) <= std::max(most_bytes_, kDefaultMostBytes)) {
    std::string bytes(facts.st_size, '\0');
    if (transfer(read, file, bytes) && bytes.starts_with(key)) {
      try {
        take(std::string_view(bytes).substr(key.size()));
        futimens(file.get(), nullptr);  // recently used
        return;
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): counted below, then replaced
      }
    }
  }
  count(CCCL_CACHE_DISK_ERRORS);
}

// Readers see a whole entry or none, since it gets its name last. After a power cut, the checksum
// finds one that is not whole.
void DiskCache::store(const std::string& key, std::string_view contents) const {
  if (!folder_) return;
  std::string bytes = key + std::string(contents);
  if (bytes.size() > most_bytes_) return trim();
  const std::string name = key + std::string(kEntrySuffix);
  const std::string draft = fmt::format("{}-{:x}{}", key, fresh_nonce() ^ getpid(), kDraftSuffix);

  // Writing past this limit would raise a signal that ends the process.
  const bool fits = bytes.size() <= soft_limit(RLIMIT_FSIZE);
  const Descriptor file(fits ? openat(folder_.get(), draft.c_str(),
                                      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)
                             : -1);
  if (file && transfer(write, file, bytes) &&
      renameat(folder_.get(), draft.c_str(), folder_.get(), name.c_str()) == 0) {
    count(CCCL_CACHE_DISK_WRITES);
  } else {
    unlinkat(folder_.get(), draft.c_str(), 0);
    count(CCCL_CACHE_DISK_ERRORS);
  }
  trim();
}

// Removes dead drafts, and the least recently used entries beyond the cap. Other files stay.
void DiskCache::trim() const {
  const auto names = jit::names_in(path_);
  if (!names) return;
  struct Stored {
    std::pair<time_t, long> used;
    uint64_t bytes;
    std::string name;
  };
  std::vector<Stored> entries;
  uint64_t total = 0;
  for (const std::string& name : *names) {
    struct stat facts {};
    if (fstatat(folder_.get(), name.c_str(), &facts, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (name.ends_with(kDraftSuffix) && std::time(nullptr) - facts.st_mtime > kDraftLifeSeconds) {
      unlinkat(folder_.get(), name.c_str(), 0);
    } else if (name.ends_with(kEntrySuffix)) {
      const auto bytes = static_cast<uint64_t>(facts.st_size);
      entries.push_back({{facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec}, bytes, name});
      total += bytes;
    }
  }
  std::ranges::sort(entries, {}, &Stored::used);
  for (const Stored& entry : entries) {
    if (total <= most_bytes_) break;
    if (unlinkat(folder_.get(), entry.name.c_str(), 0) == 0) count(CCCL_CACHE_EVICTIONS);
    total -= entry.bytes;
  }
}

std::string DiskCache::report() const {
  const bool writable = folder_ && faccessat(folder_.get(), ".", W_OK, AT_EACCESS) == 0;
  if (writable) return fmt::format("cache: {} (at most {} bytes)\n", path_, most_bytes_);
  return fmt::format(
      "cache: cannot use {}: {}\n"
      "  fix: set CCCL_C_CACHE_DIR to a folder that only you can write to (chmod 700)\n",
      path_.empty() ? "a folder" : path_, folder_ ? "it is read-only" : problem_);
}

}  // namespace cccl_c::cache
