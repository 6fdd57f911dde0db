// OpenMP runtimes hang in a forked child if the forking thread had a team, exit if they cannot
// start a thread, and let no unwinding out of a region. So callers never enter a region. A thread
// of ours leads one team, whose members help callers with their jobs until none has come for a
// while. OMP_NUM_THREADS, omp_set_num_threads and the other settings apply as usual.
#include "host/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <new>

#include "error/process.hpp"
#include "jit/toolchain/files.hpp"

namespace cccl_c::host {
namespace {

constexpr std::chrono::seconds kIdleTime{2};

struct Job {
  Callback<unsigned> work;
  unsigned seats;  // for helpers
  unsigned joined = 0;
  unsigned working = 0;
  std::fenv_t rounding{};  // the caller's, or results would depend on who took which task
};

struct Team {
  enum class Phase : uint8_t { absent, serving, leaving };

  std::mutex mutex;
  std::condition_variable job_posted;
  std::condition_variable helper_done;
  Phase phase = Phase::absent;
  Job* open = nullptr;  // the newest job with a free seat
  uint64_t posted = 0;
};

Team& this_team() {
  static constinit ProcessMutex mutex;
  static constinit Team* team = nullptr;
  static constinit unsigned generation = 0;
  alignas(Team) static constinit std::byte memory[sizeof(Team)]{};
  const std::lock_guard lock(mutex);
  // A forked child has none of the old team's threads, and starts afresh.
  if (team == nullptr || generation != fork_generation()) {
    team = new (memory) Team;
    generation = fork_generation();
  }
  return *team;
}

void serve() {
  Team& team = this_team();
  std::unique_lock lock(team.mutex);
  while (team.phase == Team::Phase::serving) {
    Job* job = team.open;
    if (job == nullptr) {
      const uint64_t seen = team.posted;
      if (team.job_posted.wait_for(lock, kIdleTime) == std::cv_status::timeout &&
          team.posted == seen) {
        team.phase = Team::Phase::leaving;
        team.job_posted.notify_all();
      }
      continue;
    }
    const unsigned worker = ++job->joined;
    if (worker == job->seats) team.open = nullptr;
    ++job->working;
    lock.unlock();
    std::fesetenv(&job->rounding);
    job->work(worker);
    lock.lock();
    if (team.open == job) team.open = nullptr;
    if (--job->working == 0) team.helper_done.notify_all();
  }
}

void* lead(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "cccl_c");
  const int helpers = omp_get_max_threads() - 1;
  Team& team = this_team();
  while (true) {
    // Twice over, since a thread that has just ended may still count against a limit.
    if (helpers > 1 && can_start_threads(2 * helpers)) {
#pragma omp parallel num_threads(helpers)
      serve();
    } else {
      serve();
    }
    // A job may have come while the team was leaving.
    const std::lock_guard lock(team.mutex);
    team.phase = team.open != nullptr ? Team::Phase::serving : Team::Phase::absent;
    if (team.open == nullptr) return nullptr;
  }
}

bool start_leader() {
  // The program's signals are for its own threads. Faults must still reach its handlers.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) {
    sigdelset(&blocked, fault);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, lead, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) pthread_detach(thread);
  return started;
}

// Offers a job for as long as it lives, and then waits for those who took it.
class Offer {
 public:
  explicit Offer(Job& job) : team_(this_team()), job_(job) {
    {
      const std::lock_guard lock(team_.mutex);
      if (team_.phase == Team::Phase::absent && start_leader()) team_.phase = Team::Phase::serving;
      team_.open = &job;
      ++team_.posted;
    }
    for (unsigned i = 0; i < job.seats; ++i) team_.job_posted.notify_one();
  }
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;

  ~Offer() {
    const jit::Uncancellable whole;
    std::unique_lock lock(team_.mutex);
    if (team_.open == &job_) team_.open = nullptr;
    team_.helper_done.wait(lock, [&] { return job_.working == 0; });
  }

 private:
  Team& team_;
  Job& job_;
};

}  // namespace

void share_work(uint64_t workers, Callback<unsigned> work) {
  if (workers > 1) {
    // Inside the program's own parallel region, the cores are already taken.
    workers = omp_in_parallel() != 0 ? 1 : std::min<uint64_t>(workers, omp_get_max_threads());
  }
  if (workers <= 1) return work(0);
  Job job{work, static_cast<unsigned>(workers - 1)};
  std::fegetenv(&job.rounding);
  const Offer offer(job);
  work(0);
}

}  // namespace cccl_c::host
