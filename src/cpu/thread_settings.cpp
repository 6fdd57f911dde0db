#include "cpu/thread_settings.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <thread>

#include "support/libraries.hpp"

namespace cccl_c::cpu {
namespace {

// The OpenMP runtime that the program has loaded, as a handle that keeps it loaded, or null.
void* openmp() {
  static constinit std::atomic<void*> found = nullptr;
  static constinit std::atomic<uint64_t> searched_at = 0;
  if (found != nullptr) return found;
  const uint64_t now = libraries_loaded();
  if (searched_at == now) return nullptr;
  // Wheels rename their copy, and Python loads an extension's libraries out of the global scope.
  Dl_info global{};
  dladdr(dlsym(RTLD_DEFAULT, "omp_get_max_threads"), &global);
  for (const char* name :
       {global.dli_fname, "libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"}) {
    void* const library = name != nullptr ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (library != nullptr) return found = library;
  }
  dlerror();
  searched_at = now;
  return nullptr;
}

// Zero if the runtime lacks the function.
template <class Result = int, class... Args>
Result ask(void* runtime, const char* function, Args... args) {
  const auto call = reinterpret_cast<Result (*)(Args...)>(dlsym(runtime, function));
  return call != nullptr ? call(args...) : Result();
}

// The first of a list of positive numbers, or 0 for anything else.
unsigned count_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::string_view text = value != nullptr ? value : "";
  text.remove_prefix(std::min(text.find_first_not_of(" \t+"), text.size()));
  text = text.substr(0, text.find_first_of(" \t,"));
  unsigned count = 0;
  const char* begin = std::to_address(text.begin());
  const char* end = begin + text.size();
  return std::from_chars(begin, end, count).ptr == end ? count : 0;
}

unsigned processor_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                             : std::thread::hardware_concurrency();
}

}  // namespace

unsigned thread_limit() {
  unsigned count = 0;
  if (void* const runtime = openmp()) {
    // Inside the program's own parallel region, the cores are already taken.
    count = ask(runtime, "omp_in_parallel") != 0 ? 1 : ask(runtime, "omp_get_max_threads");
  }
  if (count == 0) count = count_in("OMP_NUM_THREADS");
  if (count == 0) count = processor_count();
  const unsigned most = count_in("OMP_THREAD_LIMIT");
  return std::clamp(count, 1U, most != 0 ? most : UINT_MAX);
}

size_t openmp_stack_bytes() {
  const char* value = std::getenv("OMP_STACKSIZE");
  if (value == nullptr) return 0;
  char* end = nullptr;
  const size_t number = std::strtoull(value, &end, 10);
  end += std::strspn(end, " \t");
  const size_t unit = std::string_view("BbKkMmGg").find(*end != '\0' ? *end : 'K');
  return unit != std::string_view::npos && number >> 33 == 0 ? number << (unit / 2 * 10) : 0;
}

std::optional<cpu_set_t> openmp_processors() {
  void* const runtime = openmp();
  if (runtime == nullptr || ask(runtime, "omp_get_proc_bind") == 0) return std::nullopt;
  cpu_set_t all{};
  std::array<int, CPU_SETSIZE> ids{};
  for (int place = ask(runtime, "omp_get_num_places") - 1; place >= 0; --place) {
    const int count = ask(runtime, "omp_get_place_num_procs", place);
    if (count > CPU_SETSIZE) continue;
    ask<void>(runtime, "omp_get_place_proc_ids", place, ids.data());
    for (int i = 0; i < count; ++i) CPU_SET(ids.at(i), &all);
  }
  return all;
}

}  // namespace cccl_c::cpu
