#include "jit/source/includes.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <deque>

#include "jit/source/decode.hpp"
#include "jit/source/lexer.hpp"

namespace cccl_c::jit {
namespace {

// The caller may pass the toolkit's folders, or a checkout of CCCL, among their own.
bool is_toolkit_folder(const std::string& folder) {
  return std::ranges::any_of(
      std::array{"/cuda_fp16.h", "/cuda/std/version", "/cub/version.cuh", "/thrust/version.h"},
      [&](const char* mark) { return is_file(folder + mark); });
}

class Scanner {
 public:
  Scanner(const SearchPath& path, Depth depth) : depth_(depth) {
    for (const std::string& folder : path.own) {
      folders_.push_back({folder, is_toolkit_folder(folder) ? Owner::toolkit : Owner::caller});
    }
    for (const std::string& folder : path.toolkit) folders_.push_back({folder, Owner::toolkit});
    for (const std::string& folder : path.system) folders_.push_back({folder, Owner::system});
  }

  Includes scan(std::span<const std::string_view> texts) && {
    for (const std::string_view text : texts) scan_text(text, {"", Owner::caller});
    std::string hashes;
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const Place file = waiting_.front();
      std::string text = read_file(file.path).value_or("");
      const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
      hashes += fmt::format("{} {:x} {:x}\n", file.path, hash.high64, hash.low64);
      if (file.owner == Owner::caller) {
        if (text.starts_with("\uFEFF") || text.find('\0') != std::string::npos)
          result_.marked.insert(file.path);
        text = result_.own[file.path] = decode_source(text);
      }
      scan_text(text, {std::string(folder_of(file.path)), file.owner});
    }
    const XXH128_hash_t hash = XXH3_128bits(hashes.data(), hashes.size());
    result_.digest = fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
    return std::move(result_);
  }

 private:
  enum class Owner : uint8_t { caller, toolkit, system };
  struct Place {
    std::string path;
    Owner owner;
  };

  void scan_text(std::string_view text, const Place& beside) {
    for (Lexer lexer(text); Token token = lexer.next();) {
      const bool asks = token == "__has_include" && lexer.peek() == "(";
      if (!asks && !token.starts_directive) continue;
      token = lexer.next();
      const bool is_next = token == "include_next";
      if (!asks && !is_next && token != "include") continue;

      token = lexer.next();
      const bool quoted = token.kind == Token::Kind::literal;
      if (quoted || token == "<") {
        const std::string_view rest = lexer.rest();
        const std::string_view name = quoted ? token.text.substr(1, token.text.size() - 2)
                                             : rest.substr(0, rest.find_first_of(">\n"));
        follow(name, quoted, is_next, beside);
        if (asks && beside.owner == Owner::caller) result_.asked.emplace(name);
      } else if (beside.owner == Owner::caller) {
        result_.computed = true;
      }
    }
  }

  // An #include_next may mean any match, so it follows them all.
  void follow(std::string_view name, bool quoted, bool every_match, const Place& beside) {
    const std::string_view spelling = name;
    std::optional<Owner> owner;
    const auto look_in = [&](const Place& folder) {
      if (owner && !every_match) return;
      const std::string path = fmt::format("{}/{}", folder.path, name);
      if (!exists(path, folder.path.size())) return;
      owner = owner.value_or(folder.owner);
      const bool wanted = depth_ == Depth::full || folder.owner == Owner::caller;
      // One file has endless spellings, such as "../a/../a/x.h".
      if (wanted &&
          seen_.emplace(result_.stamps[path].inode, real_path(std::string(folder_of(path))))
              .second) {
        waiting_.push_back({path, folder.owner});
        if (folder.owner == Owner::caller) result_.spellings[path] = spelling;
      }
    };
    if (name.starts_with('/')) {
      name.remove_prefix(1);
      look_in({"", beside.owner});
      return;
    }
    if (quoted && !beside.path.empty()) look_in(beside);
    for (const Place& folder : folders_) look_in(folder);
    if (beside.owner != Owner::caller || owner == Owner::caller) return;
    result_.foreign.emplace(name);
    if (owner) result_.present.emplace(name);
    result_.uses_toolkit = result_.uses_toolkit || owner == Owner::toolkit;
  }

  // Stamps the file, or else the first part of its path that is missing, which many names share.
  bool exists(const std::string& path, size_t folder_size) {
    for (size_t end = folder_size; end != std::string::npos;) {
      end = path.find('/', end + 1);
      const auto [entry, is_new] = result_.stamps.try_emplace(path.substr(0, end));
      if (is_new) entry->second = stamp_of(entry->first);
      const auto wanted = end == std::string::npos ? Stamp::Kind::file : Stamp::Kind::folder;
      if (entry->second.kind != wanted) return false;
    }
    return true;
  }

  Depth depth_;
  std::vector<Place> folders_;
  std::deque<Place> waiting_;
  std::set<std::pair<uint64_t, std::string>> seen_;
  Includes result_;
};

}  // namespace

Strings SearchPath::all() const {
  Strings folders = own;
  folders.insert(folders.end(), toolkit.begin(), toolkit.end());
  folders.insert(folders.end(), system.begin(), system.end());
  return folders;
}

SearchPath search_path(const Strings& include_dirs, bool on_host) {
  SearchPath path{include_dirs};
  if (!on_host) return path;
  for (const std::string& folder : path_list("CPATH")) path.own.push_back(absolute_path(folder));
  path.system = path_list("CPLUS_INCLUDE_PATH");
  path.system.insert(path.system.end(), {"/usr/local/include", "/usr/include"});
  return path;
}

Includes scan_includes(std::span<const std::string_view> texts, const SearchPath& path,
                       Depth depth) {
  return Scanner(path, depth).scan(texts);
}

}  // namespace cccl_c::jit
