#include "jit/helper/in_process.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "jit/helper/channel.hpp"
#include "support/cancellation.hpp"
#include "support/large_stack.hpp"
#include "support/thread_exit.hpp"

namespace cccl_c::jit {
namespace {

constinit std::atomic<int> calls = 0;
constinit std::atomic<const char*> unfit = nullptr;

[[gnu::constructor]] void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] {
    if (calls.exchange(0) != 0) unfit = "this process was forked while another thread was using it";
  });
}

// Exit destroys the libraries' static objects, so it first waits for the calls that use them.
void finish_calls() {
  const Uncancellable uncancellable;
  unfit = "the process is exiting";
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  while (calls != 0 && std::chrono::steady_clock::now() < end) wait_for(-1, 0, kWaitStep);
}

// Objects that the call in progress makes are destroyed before any handler of ours runs. Only the
// exiting thread's own objects come earlier still, and that thread is nearly always the main one.
[[gnu::constructor]] void watch_main_thread() {
  const auto at_thread_exit = [](void*) {
    if (calls != 0) finish_calls();
  };
  // The last argument is any address in this library.
  if (syscall(SYS_gettid) == getpid()) __cxa_thread_atexit_impl(at_thread_exit, nullptr, &calls);
}

struct Call {
  // Handlers run last to first, and ours must precede those of the objects made so far.
  Call() {
    ++calls;
    if (unfit == nullptr) std::atexit(finish_calls);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { --calls; }
};

}  // namespace

Reply call_library_in_process(const Job& job) {
  const Call call;
  if (const char* reason = unfit) return {.end = Reply::End::unusable, .detail = reason};
  Reply reply;
  on_large_stack([&] { reply = call_library(job); });
  return reply;
}

}  // namespace cccl_c::jit
