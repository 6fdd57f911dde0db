// One pool, whose threads help callers with their jobs until none has come for a while. A caller
// never waits for a helper to arrive, so a thread that cannot start costs only speed.
#include "cpu/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <new>
#include <utility>

#include "cpu/thread_settings.hpp"
#include "cpu/tile_stack.hpp"
#include "error/process.hpp"
#include "support/cancellation.hpp"

namespace cccl_c::cpu {
namespace {

constexpr std::chrono::seconds kIdleTime{2};
constexpr std::chrono::milliseconds kWaitTime{10};
// About what it costs to fall asleep and be woken.
constexpr std::chrono::microseconds kSpinTime{50};
// The passes of a run follow each other closely, and so do the calls of most programs.
constexpr std::chrono::microseconds kAlertTime{200};
constexpr size_t kLeastStackBytes = 256 << 10;

struct Job {
  Callback<unsigned> work;
  unsigned seats;  // for helpers
  unsigned joined = 0;
  std::atomic<unsigned> working = 0;
  std::fenv_t rounding{};  // the caller's, or results would depend on who took which task
};

struct Pool {
  std::mutex mutex;
  std::condition_variable job_posted;
  std::condition_variable helper_done;
  Job* open = nullptr;  // the newest job with a free seat
  std::atomic<uint64_t> posted = 0;
  unsigned threads = 0;
  unsigned wanted = 0;
  // Threads would otherwise all inherit the one place that OpenMP has bound the caller to.
  std::optional<cpu_set_t> processors;
};

Pool& this_pool() {
  static constinit ProcessMutex mutex;
  static constinit Pool* pool = nullptr;
  static constinit unsigned generation = 0;
  alignas(Pool) static constinit std::byte memory[sizeof(Pool)]{};
  const std::lock_guard lock(mutex);
  // A forked child has none of the old pool's threads, and starts afresh.
  if (pool == nullptr || generation != fork_generation()) {
    pool = new (memory) Pool;
    generation = fork_generation();
  }
  return *pool;
}

// Takes the lock as soon as `is_ready` holds, or else after a short while.
template <class Test>
void spin_then_lock(std::unique_lock<std::mutex>& lock, Test is_ready) {
  const auto end = std::chrono::steady_clock::now() + kSpinTime;
  while (!(is_ready() && lock.try_lock())) {
    if (std::chrono::steady_clock::now() > end) return lock.lock();
  }
}

void* serve(void* shared);

bool start_thread(Pool& pool) {
  // The program's signals are for its own threads. Faults must still reach its handlers.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) {
    sigdelset(&blocked, fault);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  pthread_t thread{};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t usual = 0;
  pthread_attr_getstacksize(&attributes, &usual);
  pthread_attr_setstacksize(
      &attributes,
      sizeof(TileStack::Memory) + std::max({usual, openmp_stack_bytes(), kLeastStackBytes}));
  const bool started = pthread_create(&thread, &attributes, serve, &pool) == 0;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) pthread_detach(thread);
  return started;
}

// Starts a thread if the pool is short of one. Each starts two more, to spare the caller.
void grow(Pool& pool, std::unique_lock<std::mutex>& lock) {
  if (pool.threads >= pool.wanted) return;
  ++pool.threads;
  lock.unlock();
  const bool started = start_thread(pool);
  lock.lock();
  if (!started) --pool.threads;
}

// A thread's place in the pool and in a job. The caller's code can end the thread that runs it, and
// both must then be given up too.
class Member {
 public:
  Member(Pool& pool, std::unique_lock<std::mutex>& lock) : pool_(pool), lock_(lock) {}
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member() {
    if (!lock_.owns_lock()) lock_.lock();
    if (job_ != nullptr) leave();
    --pool_.threads;
  }

  void help(Job& job) {
    job_ = &job;
    const unsigned worker = ++job.joined;
    if (worker == job.seats) pool_.open = nullptr;
    ++job.working;
    lock_.unlock();
    std::fesetenv(&job.rounding);
    job.work(worker);
    spin_then_lock(lock_, [] { return true; });
    leave();
  }

 private:
  void leave() {
    if (pool_.open == job_) pool_.open = nullptr;
    if (--std::exchange(job_, nullptr)->working == 0) pool_.helper_done.notify_all();
  }

  Pool& pool_;
  std::unique_lock<std::mutex>& lock_;
  Job* job_ = nullptr;
};

void* serve(void* shared) {
  pthread_setname_np(pthread_self(), "cccl_c");
  TileStack::Memory memory;
  const TileStack tiles(memory);
  Pool& pool = *static_cast<Pool*>(shared);
  std::unique_lock lock(pool.mutex);
  Member member(pool, lock);
  if (pool.processors) sched_setaffinity(0, sizeof(cpu_set_t), &*pool.processors);
  grow(pool, lock);
  grow(pool, lock);
  while (true) {
    const uint64_t seen = pool.posted;
    if (!pool.job_posted.wait_for(lock, kIdleTime, [&] { return pool.open != nullptr; })) {
      if (pool.posted == seen) break;
      continue;
    }
    member.help(*pool.open);
    if (pool.open != nullptr) continue;
    const uint64_t last = pool.posted;
    lock.unlock();
    const auto end = std::chrono::steady_clock::now() + kAlertTime;
    while (pool.posted == last && std::chrono::steady_clock::now() < end) sched_yield();
    spin_then_lock(lock, [] { return true; });
  }
  return nullptr;
}

// Offers a job for as long as it lives, and then waits for those who took it.
class Offer {
 public:
  explicit Offer(Job& job) : pool_(this_pool()), job_(job) {
    std::unique_lock lock(pool_.mutex);
    pool_.wanted = job.seats;
    if (pool_.threads == 0) {
      lock.unlock();  // the lookup takes the loader's lock
      const std::optional<cpu_set_t> processors = openmp_processors();
      lock.lock();
      pool_.processors = processors;
    }
    pool_.open = &job;
    ++pool_.posted;
    grow(pool_, lock);
    lock.unlock();
    for (unsigned i = 0; i < job.seats; ++i) pool_.job_posted.notify_one();
  }
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;

  void wait(Callback<> meanwhile) {
    const Uncancellable whole;
    std::unique_lock lock(pool_.mutex, std::defer_lock);
    spin_then_lock(lock, [&] { return job_.working == 0; });
    if (pool_.open == &job_) pool_.open = nullptr;
    while (!pool_.helper_done.wait_for(lock, kWaitTime, [&] { return job_.working == 0; })) {
      lock.unlock();
      meanwhile();
      lock.lock();
    }
    has_waited_ = true;
  }

  ~Offer() {
    if (!has_waited_) wait({});
  }

 private:
  Pool& pool_;
  Job& job_;
  bool has_waited_ = false;
};

}  // namespace

void share_work(uint64_t workers, Callback<unsigned> work, Callback<> meanwhile) {
  if (workers > 1) workers = std::min<uint64_t>(workers, thread_limit());
  if (workers <= 1) return work(0);
  Job job{work, static_cast<unsigned>(workers - 1)};
  std::fegetenv(&job.rounding);
  Offer offer(job);
  work(0);
  offer.wait(meanwhile);
}

}  // namespace cccl_c::cpu
