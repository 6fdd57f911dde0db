#include "error/slot.hpp"

#include <cxxabi.h>
#include <pthread.h>

#include <mutex>

#include "error/process.hpp"

namespace cccl_c::slot {
namespace {

// Plain values and a pthread key, not an object with a destructor: the slot then still works
// from atexit handlers and from other destructors of an exiting thread.
thread_local cccl_error_t* current = nullptr;
thread_local const cccl_error_t* observed = nullptr;

void free_at_thread_exit() {
  static const std::optional<pthread_key_t> key = []() -> std::optional<pthread_key_t> {
    pthread_key_t made{};
    if (pthread_key_create(&made, [](void*) { take(); }) != 0) return std::nullopt;
    return made;
  }();
  if (key) pthread_setspecific(*key, &current);
}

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
    observed = error_.get();
  }
  Observation(const Observation&) = delete;
  Observation& operator=(const Observation&) = delete;
  ~Observation() {
    observed = nullptr;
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

}  // namespace

// Cancellation has no exception object, so the sanitizer takes its handler for a null reference.
__attribute__((no_sanitize("null"))) Error current_exception_as_error() {
  try {
    throw;
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(CCCL_ERROR_OUT_OF_HOST_MEMORY, "host memory ran out")
        .hint("free some memory and call again; nothing was lost");
  } catch (const std::exception& other) {
    return Error(CCCL_ERROR_INTERNAL, "unexpected exception: {}", other.what())
        .hint("this is a bug in cccl_c; please report it with this message");
  } catch (...) {
    return Error(CCCL_ERROR_INTERNAL, "an exception of unknown type was thrown")
        .hint("look for a replaced allocator or a hook that throws; otherwise please report it");
  }
}

const cccl_error_t* peek() noexcept { return current != nullptr ? current : observed; }

ErrorObject take() noexcept { return ErrorObject(std::exchange(current, nullptr)); }

void put(ErrorObject error) noexcept {
  take();
  current = error.release();
  if (current != nullptr) free_at_thread_exit();
}

cccl_status_t record(const Error& error, std::string_view function) {
  ErrorObject object = render(error, function);
  const Observer to = [] {
    const std::lock_guard lock(observer_mutex);
    return observer;
  }();
  if (to.callback != nullptr && observed == nullptr) {
    Observation(std::move(object)).notify(to);
  } else {
    put(std::move(object));
  }
  return error.status();
}

void set_observer(cccl_error_callback_t callback, void* user_data) noexcept {
  const std::lock_guard lock(observer_mutex);
  observer = {callback, user_data};
}

}  // namespace cccl_c::slot
