// Runs the host compiler.
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <system_error>

#include "jit/helper/job.hpp"
#include "jit/helper/process.hpp"
#include "jit/toolchain/files.hpp"

namespace cccl_c::jit {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostLogBytes = size_t{64} << 20;

// A process group, with a pipe for all that it prints.
class Group {
 public:
  Group(const Job& job, const std::string& folder) {
    std::vector<std::string> arguments = job.options;
    arguments.insert(arguments.begin(), job.tool);
    if (!can_spawn_in_folder()) {
      arguments.insert(arguments.begin(), {"/bin/sh", "-c", R"(cd "$0" && exec "$@")", folder});
    }
    std::vector<std::string> environment = job.environment;
    std::erase_if(environment,
                  [](const std::string& entry) { return entry.starts_with("TMPDIR="); });
    environment.push_back("TMPDIR=" + folder);

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) check_errno(errno);
    output_ = Descriptor(ends[0]);
    const Descriptor write_end = above_standard_streams(ends[1]);
    fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    check_errno(spawn({c_list(arguments).data(), c_list(environment).data(),
                       can_spawn_in_folder() ? folder.c_str() : nullptr, -1, write_end.get()},
                      id_));
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() { stop(); }

  // The leader's status, or 0 if the process ignores SIGCHLD or has reaped it.
  int finish(std::string& log, const Wait& wait) {
    for (bool has_ended = false; !has_ended;) {
      wait(output_.get(), POLLIN, output_ ? kWaitStep : 1ms);
      // Left unreaped, so that its number still names the group.
      siginfo_t info{};
      if (waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) id_ = 0;
      has_ended = id_ == 0 || info.si_pid != 0;
      // No more than a pipe holds, lest a program that prints for ever keep us here.
      for (int i = 0; i < 256 && read_some(log); ++i) {
      }
    }
    return stop();
  }

 private:
  bool read_some(std::string& log) {
    std::array<char, 4096> chunk;
    const ssize_t size = read(output_.get(), chunk.data(), chunk.size());
    if (size == 0) output_ = {};
    if (size > 0 && log.size() < kMostLogBytes) log.append(chunk.data(), size);
    return size > 0;
  }

  int stop() noexcept {
    if (id_ == 0) return 0;
    const Uncancellable uncancellable;
    kill(-id_, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
    // The helper adopts the orphans. They must be gone before their folder is removed.
    while (waitpid(-id_, nullptr, 0) > 0) {
    }
    id_ = 0;
    return status;
  }

  Descriptor output_;
  pid_t id_ = 0;
};

}  // namespace

Reply run_program(const Job& job, const Wait& wait) {
  Reply reply{.end = Reply::End::cannot_write};
  try {
    const PrivateFolder folder(job.folder);
    for (const auto& [name, text] : job.files) folder.write(name, text);
    reply.end = Reply::End::cannot_start;
    reply.code = Group(job, folder.path()).finish(reply.log, wait);
    for (const std::string& name : job.results) {
      reply.results.push_back(read_file(folder.path(name)).value_or(""));
    }
    reply.end = Reply::End::finished;
  } catch (const std::system_error& error) {
    reply.code = error.code().value();
  }
  return reply;
}

}  // namespace cccl_c::jit
