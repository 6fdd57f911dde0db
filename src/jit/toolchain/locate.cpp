#include "jit/toolchain/locate.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <functional>

#include "error/process.hpp"
#include "jit/toolchain/files.hpp"
#include "support/driver_library.hpp"

namespace cccl_c::jit {
namespace {

// Code from a compiler of one major version needs a driver of at least that.
constexpr int kOlderMajor = 12;
constexpr int kNewerMajor = 13;

// Wheels ship the headers in three sets, so each may be missing. One file stands for each set.
constexpr std::array kHeaderMarks{"cuda/std/version", "cuda_fp16.h", "crt/host_defines.h"};

bool has_header(const std::string& folder, const char* name) {
  return is_file(fmt::format("{}/{}", folder, name));
}

bool driver_needs_older(Loading loading) {
  const int version = driver_version(loading);
  return version != 0 && major_of(version) <= kOlderMajor;
}

void add_new(const Strings& from, Strings& to) {
  for (const std::string& entry : from) {
    if (std::ranges::find(to, entry) == to.end()) to.push_back(entry);
  }
}

std::string_view override_of(const Tool& tool) { return environment_variable(tool.variable); }

// Also keeps fork from copying the loader's lock while we hold it.
constinit ProcessMutex mutex;
constinit std::array<char, PATH_MAX> kept_nvrtc{};

std::string loaded_copy(std::string_view soname) {
  const std::lock_guard lock(mutex);
  struct Search {
    std::string_view soname;
    std::array<char, PATH_MAX> path;
  } search;
  search.soname = soname;
  const auto visit = [](dl_phdr_info* object, size_t, void* data) {
    auto& [wanted, result] = *static_cast<Search*>(data);
    // No strlen of other libraries' paths: ThreadSanitizer cannot see the loader's lock, and takes
    // a read of the final NUL for a race with the thread that loaded one.
    if (std::strncmp(basename(object->dlpi_name), wanted.data(), wanted.size()) != 0) return 0;
    const std::string_view path = object->dlpi_name;
    if (path.size() >= result.size()) return 0;
    result.at(path.copy(result.data(), path.size())) = 0;
    return 1;
  };
  return dl_iterate_phdr(visit, &search) != 0 ? search.path.data() : "";
}

// CUDA 13's wheels share one root under `nvidia`, and each of CUDA 12's has its own.
void add_wheel_roots(std::string_view nvidia, int major, Strings& roots) {
  for (const char* name :
       {"cu13", "cuda_nvrtc", "nvjitlink", "cuda_runtime", "cuda_cccl", "cuda_nvcc"}) {
    if ((name == std::string_view("cu13")) == (major == kNewerMajor)) {
      roots.push_back(fmt::format("{}/{}", nvidia, name));
    }
  }
}

// The toolkit, or the wheels, that a copy of NVRTC came with.
Strings roots_around(const std::string& nvrtc) {
  const std::string path = real_path(nvrtc);
  const std::string_view root = folder_of(folder_of(path));
  if (!root.ends_with("/cuda_nvrtc")) return {std::string(root)};
  Strings roots;
  add_wheel_roots(folder_of(root), kOlderMajor, roots);
  return roots;
}

// A toolkit installed with this library, and NVIDIA's wheels if it lies in a Python package.
Strings nearby_roots(int major) {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&nearby_roots), &self) == 0) return {};
  const std::string_view path = self.dli_fname;
  Strings roots{fmt::format("{}/cccl_c/cuda", folder_of(path))};
  if (const size_t package = path.rfind("/cccl_c/"); package != std::string_view::npos) {
    add_wheel_roots(fmt::format("{}/nvidia", path.substr(0, package)), major, roots);
  }
  return roots;
}

Strings roots_of(std::span<const std::string> include_dirs) {
  Strings roots;
  for (std::string_view folder : include_dirs) {
    while (folder.ends_with('/')) folder.remove_suffix(1);
    if (folder.ends_with("/include/cccl")) folder = folder_of(folder);
    roots.emplace_back(folder.ends_with("/include") ? folder_of(folder) : folder);
  }
  return roots;
}

Strings chosen_roots(std::span<const std::string> include_dirs) {
  Strings roots = roots_of(include_dirs);
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const std::string_view root = environment_variable(variable);
    if (!root.empty()) roots.emplace_back(root);
  }
  return roots;
}

Strings usual_roots(int major) {
  Strings roots = nearby_roots(major);
  const std::string_view conda = environment_variable("CONDA_PREFIX");
  if (!conda.empty()) roots.emplace_back(conda);
  roots.insert(roots.end(),
               {"/usr/local/cuda", fmt::format("/usr/local/cuda-{}", major), "/opt/cuda", "/usr"});
  return roots;
}

// The loader's cache holds each library's whole path as a C string.
std::string in_loader_cache(std::string_view soname) {
  const std::string cache = read_file("/etc/ld.so.cache").value_or("");
  const size_t at = cache.find(fmt::format("/{}{}", soname, '\0'));
  if (at == std::string::npos) return {};
  std::string path = cache.c_str() + (cache.rfind('\0', at) + 1);
  return is_file(path) ? path : "";
}

// Offers each copy of a library in the order of preference, until `take` accepts one.
Found search(std::string_view file, int major, std::span<const std::string> include_dirs,
             const std::function<bool(const Found&)>& take) {
  const std::string soname = fmt::format("{}.{}", file, major);
  Found found;
  const auto offer = [&](const std::string& path) {
    const Stamp stamp = path.empty() ? Stamp() : stamp_of(path);
    if (stamp.kind != Stamp::Kind::file) return false;
    Found copy{.path = absolute_path(path), .stamp = stamp};
    if (!take(copy)) return false;
    found = std::move(copy);
    return true;
  };
  const auto in_folder = [&](const std::string& folder) {
    found.searched.push_back(folder);
    return offer(fmt::format("{}/{}", folder, soname));
  };
  const auto in_root = [&](const std::string& root) {
    return in_folder(root + "/lib64") || in_folder(root + "/lib");
  };
  // LTO-IR that the caller makes comes from the copy that the process already uses.
  if (!offer(loaded_copy(soname)) && std::ranges::none_of(chosen_roots(include_dirs), in_root) &&
      std::ranges::none_of(path_list("LD_LIBRARY_PATH"), in_folder) &&
      std::ranges::none_of(usual_roots(major), in_root) && !offer(in_loader_cache(soname))) {
    found.searched.emplace_back("the loader's cache");
  }
  return found;
}

std::optional<Found> chosen_library(const Tool& tool) {
  const std::string chosen(override_of(tool));
  if (chosen.empty()) return std::nullopt;
  return is_file(chosen) ? Found{absolute_path(chosen)} : Found{};
}

// By the name of its companion, since a cache hit must not have to load it.
bool is_outdated_nvrtc(const std::string& nvrtc) {
  const std::string folder(folder_of(real_path(nvrtc)));
  return std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int minor) {
    return is_file(fmt::format("{}/libnvrtc-builtins.so.12.{}", folder, minor));
  });
}

bool is_older_nvrtc(std::string_view nvrtc) {
  return nvrtc.substr(nvrtc.rfind('/') + 1)
      .starts_with(fmt::format("{}.{}", kNvrtc.file, kOlderMajor));
}

std::string suppliers(std::initializer_list<std::string_view> wheels, bool is_older) {
  const char* const suffix = is_older ? "-cu12" : "";
  return fmt::format("CUDA Toolkit {} or the wheel{} {}{} (in Python, cccl_c[cu{}])",
                     is_older ? "12.4 to 12.9" : "13", wheels.size() > 1 ? "s" : "",
                     fmt::join(wheels, fmt::format("{}, ", suffix)), suffix,
                     is_older ? kOlderMajor : kNewerMajor);
}

std::string fix_for(const Tool& tool) {
  return tool.wheel != nullptr ? how_to_install({tool.wheel})
                               : "install g++ 12 or clang++ 14, or later";
}

bool is_program(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && is_file(path);
}

}  // namespace

Strings path_list(const char* variable) {
  Strings folders;
  for (std::string_view rest = environment_variable(variable); !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

Found find_library(std::string_view file, int major, std::span<const std::string> include_dirs) {
  return search(file, major, include_dirs, [](const Found&) { return true; });
}

Found find_nvrtc(std::span<const std::string> include_dirs) {
  if (std::optional<Found> chosen = chosen_library(kNvrtc)) return std::move(*chosen);
  const std::string kept = [] {
    const std::lock_guard lock(mutex);
    return std::string(kept_nvrtc.data());
  }();
  if (const Stamp stamp = kept.empty() ? Stamp() : stamp_of(kept);
      stamp.kind == Stamp::Kind::file) {
    return {.path = kept, .stamp = stamp};
  }

  Found newer = find_library(kNvrtc.file, kNewerMajor, include_dirs);
  const bool has_newer = !newer.path.empty();
  if (has_newer && major_of(driver_version(Loading::refused)) >= kNewerMajor) return newer;
  std::optional<Found> outdated;
  Found older = search(kNvrtc.file, kOlderMajor, include_dirs, [&](const Found& copy) {
    if (!is_outdated_nvrtc(copy.path)) return true;
    outdated = copy;
    return false;
  });
  // The driver is loaded only to settle a choice. With no other, even a compiler whose code it
  // cannot run serves for builds that are to be shipped.
  if (!older.path.empty() && (!has_newer || driver_needs_older(Loading::allowed))) return older;
  if (has_newer) return newer;
  if (outdated) return std::move(*outdated);  // so that the error names its version
  add_new(older.searched, newer.searched);
  return newer;
}

void keep_using_nvrtc(const std::string& path) {
  if (!override_of(kNvrtc).empty()) return;
  const std::lock_guard lock(mutex);
  kept_nvrtc.at(path.copy(kept_nvrtc.data(), kept_nvrtc.size() - 1)) = 0;
}

std::vector<Found> find_linkers(const std::string& nvrtc, std::span<const std::string> include_dirs,
                                size_t most) {
  if (std::optional<Found> chosen = chosen_library(kNvJitLink)) return {std::move(*chosen)};
  std::vector<Found> linkers;
  const auto add = [&](const Found& copy) {
    if (std::ranges::find(linkers, copy.stamp, &Found::stamp) == linkers.end()) {
      linkers.push_back(copy);
    }
    return linkers.size() == most;
  };
  const bool is_older = is_older_nvrtc(nvrtc);
  const int major = is_older ? kOlderMajor : kNewerMajor;
  const auto add_from = [&](std::string_view folder) {
    std::string path = fmt::format("{}/{}.{}", folder, kNvJitLink.file, major);
    const Stamp stamp = stamp_of(path);
    return stamp.kind == Stamp::Kind::file && add({.path = std::move(path), .stamp = stamp});
  };
  const auto add_from_root = [&](const std::string& root) { return add_from(root + "/lib"); };
  if (!nvrtc.empty() &&
      (add_from(folder_of(nvrtc)) || std::ranges::any_of(roots_around(nvrtc), add_from_root))) {
    return linkers;
  }
  Found none = search(kNvJitLink.file, major, include_dirs, add);
  // A newer linker reads older LTO-IR, but its code needs the newer driver.
  if (linkers.size() < most && is_older && !driver_needs_older(Loading::allowed)) {
    add_new(search(kNvJitLink.file, kNewerMajor, include_dirs, add).searched, none.searched);
  }
  if (linkers.empty()) linkers.push_back(std::move(none));
  return linkers;
}

Found find_host_compiler() {
  const std::string chosen(override_of(kHostCompiler));
  if (chosen.find('/') != std::string::npos) {
    return is_program(chosen) ? Found{absolute_path(chosen)} : Found{};
  }
  Found found{.searched = path_list("PATH")};
  if (secure_getenv("PATH") == nullptr) found.searched = {"/usr/local/bin", "/usr/bin", "/bin"};
  for (const std::string& name :
       chosen.empty() ? Strings{"c++", "g++", "clang++"} : Strings{chosen}) {
    for (const std::string& folder : found.searched) {
      const std::string path = fmt::format("{}/{}", folder, name);
      if (is_program(path)) return {absolute_path(path)};
    }
  }
  return found;
}

Strings find_toolkit_headers(std::span<const std::string> include_dirs) {
  Strings roots = roots_of(include_dirs);
  const Found nvrtc = find_nvrtc(include_dirs);
  if (!nvrtc.path.empty()) add_new(roots_around(nvrtc.path), roots);
  add_new(chosen_roots({}), roots);
  for (const int major : {kNewerMajor, kOlderMajor}) add_new(usual_roots(major), roots);

  // CUDA 13 gave CCCL a subfolder.
  Strings folders;
  for (const char* mark : kHeaderMarks) {
    const auto add_from = [&](const std::string& folder) {
      if (!has_header(folder, mark)) return false;
      add_new({absolute_path(folder)}, folders);
      return true;
    };
    for (const std::string& root : roots) {
      if (add_from(root + "/include/cccl") || add_from(root + "/include")) break;
    }
  }
  return folders;
}

Strings missing_toolkit_headers(const Strings& folders) {
  Strings missing;
  for (const char* mark : kHeaderMarks) {
    const auto has_mark = [&](const std::string& folder) { return has_header(folder, mark); };
    if (std::ranges::none_of(folders, has_mark)) missing.emplace_back(mark);
  }
  return missing;
}

std::string how_to_install(std::initializer_list<std::string_view> wheels) {
  return "install " + suppliers(wheels, driver_needs_older(Loading::allowed));
}

std::string how_to_install_headers() {
  const bool is_older = driver_needs_older(Loading::allowed) || is_older_nvrtc(find_nvrtc({}).path);
  const char* const crt = is_older ? "nvidia-cuda-nvcc" : "nvidia-cuda-crt";
  return "install or upgrade " +
         suppliers({"nvidia-cuda-cccl", "nvidia-cuda-runtime", crt}, is_older);
}

Error not_found(const Tool& tool, const Found& found) {
  if (const std::string_view chosen = override_of(tool); !chosen.empty()) {
    return Error(CCCL_ERROR_TOOLCHAIN, "{} was not found: {} is \"{}\", and there is no such {}",
                 tool.title, tool.variable, chosen, &tool == &kHostCompiler ? "program" : "file")
        .hint("correct {}, or unset it to search the usual places", tool.variable);
  }
  return Error(CCCL_ERROR_TOOLCHAIN, "{} ({}) was not found; searched: {}", tool.title, tool.file,
               fmt::join(found.searched, ", "))
      .hint("{}, or set {} to its path", fix_for(tool), tool.variable);
}

Error unusable(const Tool& tool, std::string_view path, std::string_view reason) {
  Error error(CCCL_ERROR_TOOLCHAIN, "{} at {} cannot be used: {}", tool.title, path, reason);
  if (!override_of(tool).empty()) {
    return error.hint("{} names it: set that to one that works, or unset it and {}", tool.variable,
                      fix_for(tool));
  }
  return error.hint("{}, or set {} to the path of one that works", fix_for(tool), tool.variable);
}

}  // namespace cccl_c::jit
