#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <memory>

#include "error/process.hpp"
#include "jit/compile.hpp"
#include "jit/source/decode.hpp"
#include "jit/source/dialect.hpp"
#include "jit/source/flags.hpp"
#include "jit/source/includes.hpp"
#include "jit/source/unit.hpp"
#include "jit/targets.hpp"
#include "jit/text.hpp"
#include "jit/toolchain/host_compiler.hpp"

namespace cccl_c::jit {
namespace {

// Size and time, as installers keep them, so that machines that share a home share a cache.
std::string identity_of(const Found& tool) {
  if (tool.path.empty()) return "none";
  const Stamp stamp = tool.stamp ? *tool.stamp : stamp_of(tool.path);
  return fmt::format("{}:{}", stamp.size, stamp.modified_ns);
}

// One scan of the headers, good for as long as none of its stamps changes.
struct Scan {
  std::string key;
  std::vector<std::pair<std::string, Stamp>> stamps;
  std::optional<std::string> digest;
  std::optional<Strings> toolkit;  // its folders, if the source may need them

  [[nodiscard]] bool is_current(const Flags& flags) const {
    if (toolkit && *toolkit != find_toolkit_headers(flags.include_dirs)) return false;
    return std::ranges::all_of(
        stamps, [](const auto& entry) { return stamp_of(entry.first) == entry.second; });
  }
};

class Scans {
 public:
  std::shared_ptr<const Scan> find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const std::shared_ptr<const Scan>& scan = slot(key);
    return scan && scan->key == key ? scan : nullptr;
  }
  void keep(std::shared_ptr<const Scan> scan) {
    const std::lock_guard lock(mutex_);
    slot(scan->key).swap(scan);
  }

 private:
  std::shared_ptr<const Scan>& slot(const std::string& key) {
    return slots_.at(std::hash<std::string>()(key) % slots_.size());
  }

  ProcessMutex mutex_;
  std::array<std::shared_ptr<const Scan>, 64> slots_;
};

constinit Immortal<Scans> scans;  // NOLINT(bugprone-throwing-static-initialization): constant

// A file's times move in steps, so a second edit soon after the first may leave its stamp as it is.
bool is_settled(const Stamp& stamp, std::chrono::system_clock::time_point start) {
  using namespace std::chrono_literals;
  const std::chrono::nanoseconds changed(stamp.changed_ns);
  const bool has_coarse_times = changed % 1s == 0ns;
  return changed + (has_coarse_times ? 2000ms : 20ms) < start.time_since_epoch();
}

// Null for source that names no file, as most does, which must not pay for a scan.
std::shared_ptr<const Scan> scan_headers(const Recipe& recipe, const Flags& flags) {
  std::string texts;
  for (const Piece& piece : recipe.pieces) {
    if (piece.type != CCCL_OP_CPP_SOURCE || !may_name_files(piece.bytes)) continue;
    texts.append(decode_source(piece.bytes)).push_back('\n');
  }
  if (texts.empty() && !may_name_files(flags.directives)) return nullptr;
  texts += flags.directives;

  SearchPath path = search_path(flags.include_dirs, recipe.on_host());
  const XXH128_hash_t hash = XXH3_128bits(texts.data(), texts.size());
  std::string key =
      fmt::format("{:x} {:x} {}", hash.high64, hash.low64, fmt::join(path.all(), "\n"));
  if (auto scan = scans->find(key); scan && scan->is_current(flags)) return scan;

  path.toolkit = find_toolkit_headers(flags.include_dirs);
  const auto start = std::chrono::system_clock::now();
  const Includes includes = scan_includes(std::array{std::string_view(texts)}, path, Depth::full);
  auto scan = std::make_shared<const Scan>(
      Scan{std::move(key),
           {includes.stamps.begin(), includes.stamps.end()},
           includes.is_partial ? std::nullopt : std::optional(includes.digest),
           includes_libraries(includes) ? std::optional(path.toolkit) : std::nullopt});
  // A file that could not be read may be readable next time.
  if ((scan->digest || includes.computed) &&
      std::ranges::all_of(scan->stamps,
                          [&](const auto& entry) { return is_settled(entry.second, start); })) {
    scans->keep(scan);
  }
  return scan;
}

// The standard library counts as part of the compiler.
bool is_standard(std::string_view path) {
  return path.starts_with("/usr/include/") ||
         contains_any(path, {"/include/c++/", "/lib/gcc/", "/lib64/gcc/", "/lib/clang/",
                             "/lib64/clang/", "/sysroot/usr/include/"});
}

// The compiler, and the variables that steer it. Nothing if they may hold any flag.
std::optional<std::string> compilers_of(const Recipe& recipe, const Flags& flags) {
  const char* more_flags = recipe.on_host() ? "CCC_OVERRIDE_OPTIONS" : "NVRTC_APPEND_FLAGS";
  if (flags.may_read_files || !environment_variable(more_flags).empty()) return std::nullopt;
  if (recipe.on_host()) {
    std::string text = identity_of(find_host_compiler());
    for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH"}) {
      text.append(environment_variable(name)).push_back('\n');
    }
    return text;
  }
  const Found nvrtc = find_nvrtc(flags.include_dirs);
  std::string text = identity_of(nvrtc);
  if (has_ltoir(recipe)) {
    // Another is used only for inputs that this one refuses, so it cannot make a stored build
    // wrong.
    text += ' ' + identity_of(find_linkers(nvrtc.path, flags.include_dirs, 1).front());
  }
  return text;
}

}  // namespace

std::optional<std::string> environment_fingerprint(const Recipe& recipe) {
  const Flags flags = sort_flags(recipe);
  std::optional<std::string> compilers = compilers_of(recipe, flags);
  const std::shared_ptr<const Scan> scan = compilers ? scan_headers(recipe, flags) : nullptr;
  if (!scan) return compilers;
  if (!scan->digest) return std::nullopt;
  return fmt::format("{} {}", *compilers, *scan->digest);
}

bool fingerprint_covers(const Recipe& recipe, const HeadersRead& read) {
  if (read.paths().empty() || !read.is_complete()) return read.is_complete();
  const Flags flags = sort_flags(recipe);
  std::set<std::string> scanned;
  if (const std::shared_ptr<const Scan> scan = scan_headers(recipe, flags)) {
    for (const auto& [path, stamp] : scan->stamps) {
      if (stamp.kind == Stamp::Kind::file) scanned.insert(real_path(path));
    }
  }
  Strings toolkit = find_toolkit_headers(flags.include_dirs);
  for (std::string& folder : toolkit) folder = real_path(folder) + '/';
  return std::ranges::all_of(read.paths(), [&](const std::string& spelling) {
    const std::string path = real_path(spelling);
    return is_standard(path) || scanned.contains(path) ||
           std::ranges::any_of(toolkit,
                               [&](const std::string& folder) { return path.starts_with(folder); });
  });
}

}  // namespace cccl_c::jit
