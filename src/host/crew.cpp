#include "host/crew.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <csetjmp>
#include <cstring>

namespace cccl_c::host {
namespace {

using cccl_rt::Fault;
using cccl_rt::Report;

// Waking a thread takes about as long as summing this much.
constexpr uint64_t kBytesPerWorker = uint64_t{256} << 10;

// Where this thread goes when the caller's code fails. A jump, since an exception would abort
// in a noexcept function, and needs memory. As on the GPU, the code simply goes no further.
struct Landing {
  Landing(Crew& crew, unsigned worker)
      : crew(crew), worker(worker), outer(std::exchange(current, this)) {}
  Landing(const Landing&) = delete;
  Landing& operator=(const Landing&) = delete;
  ~Landing() { current = outer; }

  static inline thread_local Landing* current = nullptr;

  Crew& crew;
  unsigned worker;
  Landing* outer;
  sigjmp_buf place;
};

template <size_t size>
void copy_text(char (&field)[size], const char* text) {
  if (text != nullptr) std::memcpy(field, text, strnlen(text, size));
}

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

// Cancellation has no exception object, so the sanitizer takes its handler for a null reference.
__attribute__((no_sanitize("null"))) void Crew::work(unsigned worker, Callback<> tasks) {
  Landing landing(*this, worker);
  if (sigsetjmp(landing.place, 0) != 0) return;
  try {
    tasks();
  } catch (const abi::__forced_unwind&) {
    stopped_ = true;
    throw;
  } catch (const std::exception& error) {
    claim_report(worker, describe(Fault::thrown), error.what());
  } catch (...) {
    claim_report(worker, describe(Fault::thrown), "an exception that is no std::exception");
  }
}

Report* Crew::claim_report(unsigned worker, cccl_rt::u32 what, const char* message) {
  if (stopped_.exchange(true)) return nullptr;
  report_ = {.what = what, .thread = worker};
  copy_text(report_.message, message);
  return &report_;
}

void Crew::fail(cccl_rt::u32 what, const char* file, cccl_rt::u32 line, const char* message,
                cccl_rt::u64 first, cccl_rt::u64 second) {
  Landing& landing = *Landing::current;
  if (Report* report = landing.crew.claim_report(landing.worker, what, message)) {
    copy_text(report->file, file);
    report->line = line;
    report->numbers[0] = first;
    report->numbers[1] = second;
  }
  siglongjmp(landing.place, 1);
}

void Crew::fail_ordering(const cccl_rt::Witness& witness) {
  Landing& landing = *Landing::current;
  if (Report* report = landing.crew.claim_report(landing.worker, describe(Fault::ordering), "")) {
    report->witness = witness;
  }
  siglongjmp(landing.place, 1);
}

}  // namespace cccl_c::host
