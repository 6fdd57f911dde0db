#include "support/static_runtime.hpp"

#include <dlfcn.h>

#include <atomic>

#include "error/thread.hpp"
#include "support/libraries.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names
extern "C" cccl_c::ExceptionGlobals* __wrap___cxa_get_globals() noexcept;
extern "C" [[gnu::alias("__wrap___cxa_get_globals")]] cccl_c::ExceptionGlobals*
__wrap___cxa_get_globals_fast() noexcept;
// NOLINTEND(bugprone-reserved-identifier)

namespace cccl_c {
namespace {

using GetGlobals = ExceptionGlobals* (*)();
constinit std::atomic<GetGlobals> system_globals = nullptr;

[[gnu::constructor]] void find_system_runtime_at_load() { find_system_runtime(); }

}  // namespace

void find_system_runtime() noexcept {
  static constinit OptionalLibrary library([] { return "libstdc++.so.6"; });
  void* const runtime = system_globals == nullptr ? library.find() : nullptr;
  if (runtime == nullptr) return;
  system_globals = reinterpret_cast<GetGlobals>(dlsym(runtime, "__cxa_get_globals"));
}

}  // namespace cccl_c

// A thread keeps its own record until it can change to the system's, between two exceptions. That
// one is in dynamic TLS, whose first use aborts if there is no memory.
cccl_c::ExceptionGlobals* __wrap___cxa_get_globals() noexcept {
  using namespace cccl_c;
  ThreadState& thread = this_thread();
  if (thread.shared_exceptions != nullptr) return thread.shared_exceptions;
  ExceptionGlobals& own = thread.own_exceptions;
  const GetGlobals get = system_globals;
  if (get == nullptr || own.caught != nullptr || own.uncaught > 0 || !has_memory_for_tls()) {
    return &own;
  }
  thread.shared_exceptions = get();
  // Negative if the system's has thrown what ours has caught.
  thread.shared_exceptions->uncaught += own.uncaught;
  return thread.shared_exceptions;
}
