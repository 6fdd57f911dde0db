// The libraries that the process has loaded.
#pragma once

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstdint>
#include <string_view>

#include "error/process.hpp"

namespace cccl_c {

// Grows whenever the process loads a library. Far cheaper than a dlopen that finds nothing.
inline uint64_t libraries_loaded() {
  const NoFork no_fork;
  uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* result) {
        *static_cast<uint64_t*>(result) = info->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

// A library that stays loaded once it is found. Each function gives a handle, or null.
class OptionalLibrary {
 public:
  // `name` is called only for a search, which is rare.
  constexpr explicit OptionalLibrary(const char* (*name)()) : name_(name) {}

  void* load(int flags = 0) {
    if (handle_ != nullptr) return handle_;
    const NoFork no_fork;
    void* const handle = dlopen(name_(), RTLD_NOW | RTLD_LOCAL | flags);
    if (handle != nullptr) handle_ = handle;
    return handle;
  }

  // Only if the process has loaded it.
  void* find() {
    if (handle_ != nullptr) return handle_;
    const uint64_t now = libraries_loaded();
    if (searched_at_ != now && load(RTLD_NOLOAD) == nullptr) {
      dlerror();
      searched_at_ = now;
    }
    return handle_;
  }

 private:
  const char* (*name_)();
  std::atomic<void*> handle_ = nullptr;
  std::atomic<uint64_t> searched_at_ = 0;
};

inline bool has_library(std::string_view part_of_path) {
  const NoFork no_fork;
  return dl_iterate_phdr(
             [](dl_phdr_info* info, size_t, void* part) -> int {
               return std::string_view(info->dlpi_name)
                          .find(*static_cast<std::string_view*>(part)) != std::string_view::npos;
             },
             &part_of_path) != 0;
}

}  // namespace cccl_c
