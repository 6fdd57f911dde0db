#include "steps.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <map>
#include <system_error>

namespace bench {
namespace {

// In memory that the parent shares with its children.
struct Progress {
  bool is_prepared;
  bool has_failed;
  size_t next;
};

using Losses = std::map<std::string_view, int>;

void report(const Step& step, std::string_view why, Progress& progress) {
  fmt::print(stderr, "FAILED {} {}: {}\n", step.suite, step.name, why);
  progress.has_failed = true;
}

// Returns early if a step loses the context.
void run_from_next(const std::vector<Step>& steps, Losses& losses, unsigned timeout_seconds,
                   Progress& progress) {
  for (; progress.next < steps.size(); ++progress.next) {
    const Step& step = steps[progress.next];
    if (losses[step.suite] >= 2) continue;
    alarm(timeout_seconds);
    try {
      step.run();
      std::fflush(stdout);
    } catch (const std::exception& error) {
      report(step, error.what(), progress);
      if (cudaDeviceSynchronize() != cudaSuccess) return;
    }
  }
}

}  // namespace

bool run_steps(const std::function<bool()>& prepare, const std::vector<Step>& steps,
               unsigned timeout_seconds) {
  void* const shared =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  Progress& progress = *new (shared) Progress{};
  Losses losses;
  while (progress.next < steps.size()) {
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (child == 0) {
      if (!progress.is_prepared && !prepare()) progress.next = steps.size();
      progress.is_prepared = true;
      std::fflush(stdout);
      run_from_next(steps, losses, timeout_seconds, progress);
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (!progress.is_prepared) throw std::runtime_error("the process ended before the first case");
    if (progress.next == steps.size()) break;
    const Step& step = steps[progress.next++];
    if (WIFSIGNALED(status)) {
      report(step, WTERMSIG(status) == SIGALRM ? "timed out" : strsignal(WTERMSIG(status)),
             progress);
    }
    progress.has_failed = true;
    if (++losses[step.suite] == 2) fmt::print(stderr, "skipped: the rest of {}\n", step.suite);
  }
  return !progress.has_failed;
}

}  // namespace bench
