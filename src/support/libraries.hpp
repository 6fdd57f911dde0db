// The libraries that the process has loaded.
#pragma once

#include <link.h>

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
