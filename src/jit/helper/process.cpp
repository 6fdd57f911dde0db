#include "jit/helper/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "jit/toolchain/files.hpp"

// From glibc 2.29.
// NOLINTNEXTLINE(readability-redundant-declaration)
extern "C" [[gnu::weak, gnu::visibility("default")]] int posix_spawn_file_actions_addchdir_np(
    posix_spawn_file_actions_t*, const char*) noexcept;

namespace cccl_c::jit {

Descriptor above_standard_streams(int number) {
  if (number < 0) check_errno(errno);
  Descriptor original(number);
  if (number > STDERR_FILENO) return original;
  return above_standard_streams(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) check_errno(errno);
  Descriptor second(ends[1]);
  Descriptor first = above_standard_streams(ends[0]);
  return {std::move(first), above_standard_streams(second.release())};
}

bool can_spawn_in_folder() noexcept { return posix_spawn_file_actions_addchdir_np != nullptr; }

int spawn(const Command& command, pid_t& id) noexcept {
  // A compiler that inherits an ignored SIGCHLD cannot wait for its own stages.
  posix_spawnattr_t attributes;
  sigset_t signals;
  posix_spawnattr_init(&attributes);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int code = command.folder != nullptr
                 ? posix_spawn_file_actions_addchdir_np(&actions, command.folder)
                 : 0;
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && code == 0; ++stream) {
    const int from = stream == STDIN_FILENO ? command.input : command.output;
    code = from >= 0 ? posix_spawn_file_actions_adddup2(&actions, from, stream)
                     : posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  if (code == 0) {
    code = posix_spawn(&id, command.path, &actions, &attributes, command.arguments,
                       command.environment);
  }
  posix_spawn_file_actions_destroy(&actions);
  return code;
}

}  // namespace cccl_c::jit
