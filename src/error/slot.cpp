#include "error/slot.hpp"

#include <cxxabi.h>
#include <cccl/c/error.hpp>

#include <mutex>

#include "error/log.hpp"
#include "error/process.hpp"
#include "error/spare.hpp"
#include "error/thread.hpp"

namespace cccl_c::slot {
namespace {

struct Observer {
  cccl_error_callback_t callback = nullptr;
  void* user_data = nullptr;
};
constinit ProcessMutex observer_mutex;
constinit Observer observer;

// Holds the error aside while the observer runs, since the observer may call the library.
class Observation {
 public:
  explicit Observation(ErrorObject error) : error_(std::move(error)) {
    take();
    this_thread().observed = error_.get();
  }
  Observation(const Observation&) = delete;
  Observation& operator=(const Observation&) = delete;
  ~Observation() {
    this_thread().observed = nullptr;
    put(std::move(error_));
  }

  void notify(Observer to) const {
    try {
      to.callback(error_.get(), to.user_data);
    } catch (const abi::__forced_unwind&) {
      throw;
    } catch (...) {  // NOLINT(bugprone-empty-catch): a faulty logger must not hide the failure
    }
  }

 private:
  ErrorObject error_;
};

// How exceptions become errors inside the library: see cccl::c::detail::current_error.
struct Boundary {
  using exception = Error;
  static constexpr cccl::c::detail::hints hints{
      .no_memory = "free some memory and call again; nothing was lost",
      .standard = "this exception is a bug in cccl_c; please report it with this message",
      .unknown = "look for a replaced allocator or a hook that throws; otherwise please report it"};

  static cccl_error_t* adopt(const Error& error, const char* function, cccl_error_t* cause) {
    return render(error, function, ErrorObject(cause)).release();
  }
  static cccl_error_t* make(cccl_status_t status, const char* function, const char* message,
                            const char* hint, cccl_error_t* cause) {
    return make_error(status, function, nullptr, message, hint, ErrorObject(cause)).release();
  }
};

}  // namespace

ErrorObject current_error(const char* function) {
  Boundary boundary;
  return ErrorObject(cccl::c::detail::current_error(boundary, function));
}

const cccl_error_t* peek() noexcept {
  const ThreadState& thread = this_thread();
  return thread.error != nullptr ? thread.error : thread.observed;
}

ErrorObject take() noexcept { return ErrorObject(std::exchange(this_thread().error, nullptr)); }

void put(ErrorObject error) noexcept {
  take();
  this_thread().error = error.release();
}

cccl_status_t raise(ErrorObject error) {
  const cccl_status_t status = error->status;
  log_failure(status, "", error->text);
  const Observer to = [] {
    const std::lock_guard lock(observer_mutex);
    return observer;
  }();
  if (to.callback != nullptr && this_thread().observed == nullptr) {
    Observation(std::move(error)).notify(to);
  } else {
    put(std::move(error));
  }
  return status;
}

cccl_status_t raise_no_memory() { return raise(spare_error(CCCL_ERROR_OUT_OF_HOST_MEMORY)); }

void add_context(std::string_view line) noexcept {
  const cccl_error_t* const current = this_thread().error;
  ErrorObject longer = current != nullptr ? append_context(*current, line) : nullptr;
  if (!longer) return;
  log_failure(longer->status, "context: ", longer->context.back());
  put(std::move(longer));
}

void set_observer(cccl_error_callback_t callback, void* user_data) noexcept {
  const std::lock_guard lock(observer_mutex);
  observer = {callback, user_data};
}

}  // namespace cccl_c::slot
