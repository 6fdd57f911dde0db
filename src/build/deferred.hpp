// Failures of runs that nobody waited for, kept until cccl_synchronize asks.
#pragma once

#include <memory>

#include "build/program.hpp"
#include "cuda/mailbox.hpp"

namespace cccl_c::deferred {

// All that is needed to explain a run's report.
struct Caller {
  std::shared_ptr<const Program> program;
  const char* function = "";
  Aftermath aftermath = Aftermath::output_incomplete;

  [[nodiscard]] Error explain(const cccl_rt::Report& report) const;
  bool operator==(const Caller&) const = default;
};

// A stream as the caller names it. Default streams differ by context, and one of them by thread.
struct StreamKey {
  StreamKey(CUstream stream, CUcontext context);

  CUstream stream;
  CUcontext context;  // null for work on the CPU
  pthread_t thread;

  [[nodiscard]] bool matches(const StreamKey& other) const;
};

struct Pending;

// Gives a run on a stream its mailbox, and leaves that with the stream however the launch ends.
class Ticket {
 public:
  Ticket(const StreamKey& stream, const Caller& caller);
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;
  ~Ticket();

  void fill(cccl_rt::Run& run) const;

 private:
  std::shared_ptr<Pending> pending_;
  uint64_t call_ = 0;
};

// Keeps the program alive as long as the graph being captured, and gives the run a mailbox if it
// `reports`.
void attach_to_graph(const StreamKey& stream, const Caller& caller, bool reports,
                     cccl_rt::Run& run);
void release_dead_graphs() noexcept;

// Keeps the failure of a run on the CPU.
void postpone(CUstream stream, const char* function, const Error& error);

// Once the stream is idle after `wait`, throws the first failure that is due to it. A stream that
// `was_idle`, with no runs since it was last synchronised, is taken to have replayed any graph.
void collect(const StreamKey& stream, bool was_idle, const std::function<void()>& wait);

}  // namespace cccl_c::deferred
