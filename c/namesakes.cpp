#include "namesakes.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <memory>
#include <new>
#include <vector>

#include "error/process.hpp"

namespace cccl_c {
namespace {

std::vector<std::string> library_paths() {
  std::vector<std::string> paths;
  const auto add = [](dl_phdr_info* info, size_t, void* list) {
    try {
      static_cast<std::vector<std::string>*>(list)->emplace_back(info->dlpi_name);
      return 0;
    } catch (const std::bad_alloc&) {
      return 1;
    }
  };
  if (dl_iterate_phdr(add, &paths) != 0) throw std::bad_alloc();
  return paths;
}

// dlsym searches a library's dependencies too.
bool defines(void* library, const std::string& path, const char* symbol) {
  Dl_info home{};
  return dladdr(dlsym(library, symbol), &home) != 0 && path == home.dli_fname;
}

}  // namespace

std::string report_namesakes() {
  const NoFork no_fork;
  std::string text;
  for (const std::string& path : library_paths()) {
    const std::unique_ptr<void, int (*)(void*)> library(
        dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
    if (!library || !defines(library.get(), path, "cccl_device_reduce") ||
        defines(library.get(), path, "cccl_get_error")) {
      continue;
    }
    text += fmt::format(
        "warning: NVIDIA's CCCL C library is loaded too, from {}; its functions have the same "
        "names, so a call may reach the wrong one\n  fix: link only one of the two. They can "
        "coexist if each is opened with RTLD_LOCAL, as the Python package opens this one\n",
        path);
  }
  dlerror();
  return text;
}

}  // namespace cccl_c
