#include "cpu/crew.hpp"

#include <algorithm>

#include "cpu/exceptions.hpp"

namespace cccl_c::host {
namespace {

// Waking a thread takes about as long as summing this much.
constexpr uint64_t kBytesPerWorker = uint64_t{256} << 10;

}  // namespace

Crew::Crew(const Spec& spec, std::span<const Thrower> throwers, uint64_t bytes, Aftermath aftermath)
    : spec_(spec), throwers_(throwers), workers_(bytes / kBytesPerWorker), aftermath_(aftermath) {}

void Crew::for_each(uint64_t count, Callback<uint64_t> task) {
  std::atomic<uint64_t> next = 0;
  const auto take_tasks = [&] {
    while (!stopped()) {
      const uint64_t index = next.fetch_add(1, std::memory_order_relaxed);
      if (index >= count) break;
      task(index);
    }
  };
  share_work(std::min(workers_, count), [&](unsigned worker) { work(worker, take_tasks); });
  if (!stopped()) return;
  try {
    throw operator_failure(report_, spec_, throwers_, aftermath_, true);
  } catch (const std::bad_alloc&) {
    throw Error(CCCL_ERROR_OPERATOR_FAILED);
  }
}

void Crew::once(Callback<> task) {
  for_each(1, [&](uint64_t) { task(); });
}

void Crew::work(unsigned worker, Callback<> tasks) {
  cccl_rt::Report report;
  try {
    if (try_task(tasks, report) || stopped_.exchange(true)) return;
  } catch (...) {
    stopped_ = true;  // the thread is being cancelled
    throw;
  }
  report_ = report;
  report_.thread = worker;
}

}  // namespace cccl_c::host
