#include "cpu/task_group.hpp"

#include <algorithm>

#include "cpu/exceptions.hpp"

namespace cccl_c::cpu {
namespace {

// Waking a thread takes about as long as summing this much.
constexpr uint64_t kBytesPerWorker = uint64_t{256} << 10;

}  // namespace

TaskGroup::TaskGroup(const Code& code, const Call& call, uint64_t bytes)
    : code_(code), state_(failure_state(code.spec, call)), failure_(call.failure) {
  set_job_size(bytes);
}

void TaskGroup::set_job_size(uint64_t bytes) { workers_ = bytes / kBytesPerWorker; }

void TaskGroup::for_each(uint64_t count, Callback<uint64_t> task) {
  if (is_nested_) {
    for (uint64_t index = 0; index < count; ++index) {
      Tracker::checkpoint();
      task(index);
    }
    return;
  }
  std::atomic<uint64_t> next = 0;
  const auto take_tasks = [&] {
    while (!Tracker::should_stop()) {
      const uint64_t index = next.fetch_add(1, std::memory_order_relaxed);
      if (index >= count) break;
      task(index);
    }
  };
  share_work(
      std::min(workers_, count), [&](unsigned worker) { work(worker, take_tasks); },
      [&] { stop_.poll(); });
  if (!stopped()) return;
  if (stop_.is_cancelled()) {
    throw Error(CCCL_ERROR_CANCELLED, "the run was cancelled").hint("{}", describe(state_, true));
  }
  if (failure_ != nullptr) *failure_ = {report_, state_};
  throw run_failure({report_, state_}, code_.spec, code_.throwers, true);
}

void TaskGroup::once(Callback<> task) {
  for_each(1, [&](uint64_t) { task(); });
}

void TaskGroup::attempt(Callback<> steps, Callback<> undo) const {
  try {
    if (!is_nested_) return steps();
    // The enclosing task could be left by a jump, past this frame.
    cccl_rt::Report report;
    if (!try_task(steps, report)) fail_task(report);
  } catch (...) {
    const Tracker::Uninterrupted whole;
    undo();
    throw;
  }
}

void TaskGroup::work(unsigned worker, Callback<> tasks) {
  TileFrame frame;
  auto& report = frame.make<cccl_rt::Report>();
  Tracker tracker(stop_, worker == 0);
  const auto fail = [&] {
    if (!stop_.set()) return;
    report_ = report;
    report_.thread = worker;
    tracker.complete(report_);
  };
  try {
    if (!try_task(tasks, report)) fail();
  } catch (...) {
    // The thread is ending. Unless it is the caller's, the run goes on and must say so.
    report_ended_thread(report);
    fail();
    throw;
  }
}

}  // namespace cccl_c::cpu
