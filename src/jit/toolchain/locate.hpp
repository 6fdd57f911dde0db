// Finds compilers and headers, without loading or starting any.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "error/error.hpp"
#include "jit/toolchain/files.hpp"

namespace cccl_c::jit {

using Strings = std::vector<std::string>;

struct Tool {
  const char* title;
  const char* file;      // a soname less its version, or the usual name of a program
  const char* variable;  // names the only one to try
  const char* wheel;     // NVIDIA's, which holds it
};

inline constexpr Tool kNvrtc{"NVRTC", "libnvrtc.so", "CCCL_C_NVRTC_LIBRARY", "nvidia-cuda-nvrtc"};
inline constexpr Tool kNvJitLink{"nvJitLink", "libnvJitLink.so", "CCCL_C_NVJITLINK_LIBRARY",
                                 "nvidia-nvjitlink"};
inline constexpr Tool kHostCompiler{"the host compiler", "c++", "CCCL_C_CXX", nullptr};

struct Found {
  std::string path;            // empty if there is none
  Strings searched;            // if there is none
  std::optional<Stamp> stamp;  // if the search took it, which saves a cache hit a system call
};

// CUDA 13's, unless the driver can only run the code of CUDA 12's. `include_dirs` may lie in a
// toolkit, whose libraries are then preferred.
Found find_nvrtc(std::span<const std::string> include_dirs);
// Later searches give this path, as they would a library that is loaded.
void keep_using_nvrtc(const std::string& path);

// Up to `most` different linkers for this NVRTC's code, the one beside it first. If there is none,
// the one entry has no path.
std::vector<Found> find_linkers(const std::string& nvrtc, std::span<const std::string> include_dirs,
                                size_t most = SIZE_MAX);

// Any library of the toolkit, such as "libcudart.so", with this major version.
Found find_library(std::string_view file, int major, std::span<const std::string> include_dirs);
Found find_host_compiler();

// The toolkit's include folders, CCCL's among them. Empty if there are none.
Strings find_toolkit_headers(std::span<const std::string> include_dirs);
// One header of each set that those folders lack.
Strings missing_toolkit_headers(const Strings& folders);

// The start of a hint, for a toolkit or wheel that suits this machine's driver.
std::string how_to_install(std::initializer_list<std::string_view> wheels);
// Likewise, but they must suit the NVRTC in use too.
std::string how_to_install_headers();

// TOOLCHAIN errors that name the paths and the fix.
Error not_found(const Tool& tool, const Found& found);
Error unusable(const Tool& tool, std::string_view path, std::string_view reason);

// The entries of a variable such as PATH, but for empty ones.
Strings path_list(const char* variable);

}  // namespace cccl_c::jit
