#include "jit/helper/launch.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string>
#include <vector>

#include "jit/helper/job.hpp"
#include "jit/helper/process.hpp"
#include "jit/toolchain/files.hpp"

asm(".pushsection .rodata\n"
    "cccl_c_helper_begin: .incbin \"" CCCL_C_HELPER_FILE
    "\"\n"
    "cccl_c_helper_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char cccl_c_helper_begin[], cccl_c_helper_end[];

// glibc's other name for clone. ThreadSanitizer takes each call of the usual one for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __clone(int (*)(void*), void* stack, int flags, void* argument, ...);

namespace cccl_c::jit {
namespace {

Descriptor program_file() {
  constexpr unsigned kExecutable = 0x10;  // MFD_EXEC, which Linux knows from 6.3
  int number = memfd_create("cccl_c-helper", MFD_CLOEXEC | kExecutable);
  if (number < 0 && errno == EINVAL) number = memfd_create("cccl_c-helper", MFD_CLOEXEC);
  Descriptor file = above_standard_streams(number);
  write_file(file.get(), {cccl_c_helper_begin, cccl_c_helper_end});
  return file;
}

// The program's parent is a process that shares our memory, as after vfork, and ends at once. That
// one has no exit signal, which also hides it from wait().
int spawn_orphan(const Command& command) {
  std::vector<char> stack(size_t{128} << 10);
  const auto parent = [](void* argument) {
    pid_t id = 0;
    return spawn(*static_cast<const Command*>(argument), id);
  };
  // None of the caller's handlers may run there.
  sigset_t all;
  sigset_t old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  const pid_t id = __clone(parent, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK,
                           const_cast<Command*>(&command));
  int status = 0;
  if (id > 0) waitpid(id, &status, __WALL);
  const int code = id > 0 ? WEXITSTATUS(status) : errno;
  pthread_sigmask(SIG_SETMASK, &old, nullptr);
  return code;
}

}  // namespace

Descriptor launch_helper(char* const* environment, int idle_milliseconds) {
  const Uncancellable uncancellable;
  const Descriptor program = program_file();
  auto [ours, theirs] = socket_pair();
  const std::string path = "/proc/self/fd/" + std::to_string(program.get());
  const std::vector<std::string> arguments{"cccl_c-helper", std::to_string(idle_milliseconds)};
  check_errno(spawn_orphan(
      {c_list(arguments).data(), environment, nullptr, theirs.get(), -1, path.c_str()}));
  return std::move(ours);
}

}  // namespace cccl_c::jit
