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
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

// Size and time, as installers keep them, so that machines that share a home share a cache.
std::string identity_of(const Found& tool) {
  if (tool.path.empty()) return "none";
  const Stamp stamp = stamp_of(tool.path);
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

// A file's times move in steps, so a second edit soon after the first may leave its stamp as it is.
bool is_settled(const Stamp& stamp, std::chrono::system_clock::time_point start) {
  using namespace std::chrono_literals;
  const std::chrono::nanoseconds changed(stamp.changed_ns);
  const bool has_coarse_times = changed % 1s == 0ns;
  return changed + (has_coarse_times ? 2000ms : 20ms) < start.time_since_epoch();
}

std::optional<std::string> digest_of_headers(const Recipe& recipe, const Flags& flags) {
  // Most source includes nothing, and must not pay for a scan. A NUL may mean wide characters.
  std::string texts;
  const auto add_text = [&](std::string_view text) {
    if (contains(text, "include")) texts.append(text).push_back('\n');
  };
  add_text(flags.directives);
  for (const Piece& piece : recipe.pieces) {
    if (piece.type != CCCL_OP_CPP_SOURCE) continue;
    const std::string_view bytes = piece.bytes;
    if (contains(bytes, "include") || bytes.find('\0') < bytes.find_last_not_of('\0')) {
      add_text(decode_source(bytes));
    }
  }
  if (texts.empty()) return "";

  SearchPath path = search_path(flags.include_dirs, recipe.on_host());
  const XXH128_hash_t hash = XXH3_128bits(texts.data(), texts.size());
  std::string key =
      fmt::format("{:x} {:x} {}", hash.high64, hash.low64, fmt::join(path.all(), "\n"));
  static Immortal<Scans> scans;
  if (const auto scan = scans->find(key); scan && scan->is_current(flags)) return scan->digest;

  path.toolkit = find_toolkit_headers(flags.include_dirs);
  const auto start = std::chrono::system_clock::now();
  const Includes includes = scan_includes(std::array{std::string_view(texts)}, path, Depth::full);
  const auto scan = std::make_shared<const Scan>(
      Scan{std::move(key),
           {includes.stamps.begin(), includes.stamps.end()},
           includes.computed ? std::nullopt : std::optional(includes.digest),
           includes_libraries(includes) ? std::optional(path.toolkit) : std::nullopt});
  if (std::ranges::all_of(scan->stamps,
                          [&](const auto& entry) { return is_settled(entry.second, start); })) {
    scans->keep(scan);
  }
  return scan->digest;
}

}  // namespace

std::optional<std::string> environment_fingerprint(const Recipe& recipe) {
  const Flags flags = sort_flags(recipe);
  std::string compilers = identity_of(recipe.on_host() ? find_host_compiler()
                                                       : find_library(kNvrtc, flags.include_dirs));
  const auto is_ltoir = [](const Piece& piece) { return piece.type == CCCL_OP_LTOIR; };
  if (!recipe.on_host() && std::ranges::any_of(recipe.pieces, is_ltoir)) {
    compilers += ' ' + identity_of(find_library(kNvJitLink, flags.include_dirs));
  }
  const std::optional<std::string> headers = digest_of_headers(recipe, flags);
  if (!headers) return std::nullopt;
  return fmt::format("{} {}", compilers, *headers);
}

}  // namespace cccl_c::jit
