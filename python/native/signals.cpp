#include "signals.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace cccl_py {
namespace {

// Each check takes the GIL, for which it may have to wait 5 ms.
constexpr int64_t kMillisecondsApart = 30;

int64_t milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

}  // namespace

int SignalWatch::should_cancel(void* self) {
  auto& watch = *static_cast<SignalWatch*>(self);
  if (watch.type_) return 1;
  const int64_t now = milliseconds();
  if (now < watch.next_check_) return 0;
  if (std::exchange(watch.next_check_, now + kMillisecondsApart) == 0) return 0;
  if (syscall(SYS_gettid) != getpid()) return 0;  // handlers run only on the main thread
  const PyGILState_STATE state = PyGILState_Ensure();
  if (PyErr_Occurred() == nullptr && PyErr_CheckSignals() != 0) {
    PyObject* type = nullptr;
    PyObject* value = nullptr;
    PyObject* traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    watch.type_ = Ref(type);
    watch.value_ = Ref(value);
    watch.traceback_ = Ref(traceback);
  }
  PyGILState_Release(state);
  return watch.type_ ? 1 : 0;
}

bool SignalWatch::reraise() {
  if (!type_) return false;
  PyErr_Restore(type_.release(), value_.release(), traceback_.release());
  return true;
}

PyObject* interruptible(PyObject* /*module*/, PyObject* function) {
  SignalWatch watch;
  Ref result = call(function);
  return watch.reraise() ? nullptr : result.release();
}

}  // namespace cccl_py
