// The helper program. It serves one job at a time from the socket on its standard input, and runs
// no compiler itself, so that it is always there to clean up after one.
//
// Its argument is how many milliseconds it may be idle.
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/prctl.h>

#include <array>
#include <csignal>

#include "jit/helper/channel.hpp"
#include "jit/helper/main/worker.hpp"
#include "jit/text.hpp"
#include "support/resource_limits.hpp"

namespace cccl_c::jit {
namespace {

constexpr int kCaller = STDIN_FILENO;

// The caller has ended, or has given up the job.
struct HungUp {};

void wait_unless_hung_up(int descriptor, short events, std::chrono::milliseconds longest) {
  // The caller sends nothing during a job, so whatever there is to read is the end.
  std::array<pollfd, 2> watched{{{descriptor, events}, {kCaller, POLLIN}}};
  poll(watched.data(), watched.size(), static_cast<int>(longest.count()));
  if (watched[1].revents != 0) throw HungUp();
}

void set_soft_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

// The compilers inherit all this but the blocked signals.
void prepare() {
  // A signal to the caller's whole service must leave us time to clean up.
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  close_other_descriptors();
  if (chdir("/") != 0) _exit(1);  // so as not to keep the caller's folder busy
  prctl(PR_SET_NAME, "cccl_c-helper");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  set_soft_limit(RLIMIT_CORE, 0);

  // The caller's stack limit is not meant for a compiler, or for the threads that it starts.
  constexpr size_t kStackBytes = size_t{64} << 20;
  set_soft_limit(RLIMIT_STACK, std::max<rlim_t>(soft_limit(RLIMIT_STACK), kStackBytes));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes,
                            memory_limit() == RLIM_INFINITY ? kStackBytes : kStackBytes / 8);
  pthread_setattr_default_np(&attributes);

  // If the machine runs out of memory, the kernel is to pick a compiler and not the caller.
  const Descriptor score(open("/proc/self/oom_score_adj", O_WRONLY));
  [[maybe_unused]] const ssize_t ignored = write(score.get(), "1000", 4);
}

void serve(int idle_milliseconds) {
  Worker nvrtc;
  Worker linker;
  for (pollfd caller{kCaller, POLLIN}; poll(&caller, 1, idle_milliseconds) > 0;) {
    const std::optional<Job> job = receive_message<Job>(kCaller, wait_for);
    if (!job) return;
    const Reply reply =
        job->kind == Job::Kind::run_program
            ? run_program(*job, wait_unless_hung_up)
            : (job->is_for_linker() ? linker : nvrtc).perform(*job, wait_unless_hung_up);
    send_message(kCaller, reply, wait_for);
  }
}

}  // namespace
}  // namespace cccl_c::jit

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  using namespace cccl_c::jit;
  if (count != 2) return 1;
  try {
    prepare();
    send_message(kCaller, Reply{.code = getpid()}, wait_for);
    serve(number_in<int>(arguments[1]).value_or(0));
  } catch (const std::bad_alloc&) {
    send_message(kCaller, Reply{Reply::End::out_of_memory}, wait_for);
  } catch (const HungUp&) {  // NOLINT(bugprone-empty-catch): unwinding has cleaned up
  }
}
