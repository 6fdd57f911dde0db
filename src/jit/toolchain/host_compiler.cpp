#include "jit/toolchain/host_compiler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <memory>

#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

std::string require_compiler() {
  const Found found = find_host_compiler();
  if (!found.path.empty()) return found.path;
  throw not_found(kHostCompiler, found);
}

// The caller's, but with messages in English and temporary files in `folder`.
Strings child_environment(const std::string& folder) {
  Strings entries{"LC_ALL=C", "TMPDIR=" + folder};
  // GCC finds its linker through this, and a service may have been started with none.
  if (std::getenv("PATH") == nullptr) entries.emplace_back("PATH=/usr/local/bin:/usr/bin:/bin");
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    // What is preloaded into the caller, such as a sanitizer, is not meant for the compiler.
    if (name != "LC_ALL" && name != "TMPDIR" && name != "LD_PRELOAD") entries.emplace_back(text);
  }
  return entries;
}

std::vector<char*> c_list(Strings& strings) {
  std::vector<char*> list;
  for (std::string& text : strings) list.push_back(text.data());
  list.push_back(nullptr);
  return list;
}

// A process group, which is killed if the thread is cancelled while it waits.
class Child {
 public:
  // Works in `folder`, and writes both of its streams to the file "log" there.
  Child(Strings arguments, const std::string& folder) {
    const auto check = [&](int code) {
      if (code != 0) throw unusable(kHostCompiler, arguments[0], explain_errno(code));
    };
    posix_spawn_file_actions_t actions;
    check(posix_spawn_file_actions_init(&actions));
    const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
        &actions, posix_spawn_file_actions_destroy);
    check(posix_spawn_file_actions_addchdir_np(&actions, folder.c_str()));
    check(posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0));
    check(posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log",
                                           O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR));
    check(posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO));

    // A compiler that inherits an ignored SIGCHLD cannot wait for its own stages.
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(
        &attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    Strings environment = child_environment(folder);
    check(posix_spawn(&id_, arguments[0].c_str(), &actions, &attributes, c_list(arguments).data(),
                      c_list(environment).data()));
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ == 0) return;
    const Uncancellable uncancellable;
    kill(-id_, SIGKILL);
    wait();
  }

  // The status, or 0 if the caller ignores SIGCHLD or has reaped the child.
  int wait() {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
    id_ = 0;
    return status;
  }

 private:
  pid_t id_ = 0;
};

}  // namespace

HostCompiler::HostCompiler() : path_(require_compiler()) {}

Outcome HostCompiler::run(Strings arguments) const {
  arguments.insert(arguments.begin(), path_);
  const int status = Child(std::move(arguments), folder_.path()).wait();
  Outcome outcome{.succeeded = status == 0, .log = read_file(folder_.path("log")).value_or("")};
  if (WIFSIGNALED(status)) {
    throw unusable(kHostCompiler, path_, fmt::format("it was ended by signal {}", WTERMSIG(status)))
        .log(outcome.log);
  }
  return outcome;
}

std::string HostCompiler::version() const {
  const Outcome outcome = run({"--version"});
  if (!outcome.succeeded) throw unusable(kHostCompiler, path_, "--version fails").log(outcome.log);
  return outcome.log.substr(0, outcome.log.find('\n'));
}

Outcome HostCompiler::compile(std::string_view unit, std::span<const Header> headers, Output output,
                              const Strings& options) const {
  // The unit has a folder to itself, because quoted includes are sought beside it.
  folder_.write("unit/cccl_c.cpp", unit);
  for (const auto& [name, text] : headers) {
    // Names come from the caller's #include lines, and must not lead out of the folder.
    const bool is_plain = !name.empty() && !name.starts_with('/') && !name.ends_with('/') &&
                          !contains(name, "..") && name.size() < NAME_MAX;
    if (is_plain) folder_.write("cccl_c/" + name, text);
  }
  const std::string result = folder_.path("result");
  unlink(result.c_str());

  Strings arguments{"-Icccl_c", "unit/cccl_c.cpp", "-o", "result"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  if (output == Output::assembly) {
    arguments.insert(arguments.end(), {"-S", "-fno-pic", "-fno-pie", "-fno-lto", "-g0"});
  } else {
    arguments.insert(arguments.end(), {"-shared", "-fPIC", "-Wl,-z,defs"});
  }
  Outcome outcome = run(std::move(arguments));
  // The status may be lost, but a compiler that fails leaves no result.
  if (outcome.succeeded) outcome.output = read_file(result).value_or("");
  outcome.succeeded = !outcome.output.empty();
  return outcome;
}

}  // namespace cccl_c::jit
