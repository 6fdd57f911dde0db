#include "cpu/exceptions.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstring>
#include <exception>
#include <utility>

#include "cpu/place.hpp"
#include "cpu/tile_stack.hpp"
#include "error/thread.hpp"

namespace cccl_c::cpu {
namespace {

using cccl_rt::Fault;
using cccl_rt::Report;
using cccl_rt::u32;
using cccl_rt::u64;
using Action = void (*)(void*);

template <size_t size>
void copy_text(char (&field)[size], const char* text) {
  if (text != nullptr) std::memcpy(field, text, strnlen(text, size));
}

Report make_report(u32 what, const char* message, const char* file = nullptr, u32 line = 0,
                   u64 first = 0, u64 second = 0) {
  Report report{.what = what, .line = line, .numbers = {first, second}};
  copy_text(report.file, file);
  copy_text(report.message, message);
  return report;
}

// What the caller's code throws, whatever its operand. A library in between may ask for its text.
struct Failure : std::exception {
  explicit Failure(const Report& report) : report(report) {}
  [[nodiscard]] const char* what() const noexcept override { return "the operator failed"; }
  Report report;
};

// Cancellation has no exception object, so the sanitizer takes its handler for a null reference.
// Not inlined, so that its reports take no stack while a task runs.
__attribute__((no_sanitize("null"), noinline)) void read_current_exception(Report& report) {
  try {
    throw;
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (const Failure& failure) {
    report = failure.report;
  } catch (const std::exception& error) {
    report = make_report(describe(Fault::thrown), error.what());
  } catch (...) {
    report = make_report(describe(Fault::thrown), "an exception that is no std::exception");
  }
}

}  // namespace

// What a thread needs in order to abandon its task.
class Task {
 public:
  explicit Task(Report& report) : report_(report), outer_(std::exchange(current(), this)) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { current() = outer_; }

  void note_lock(void* lock, Action release) {
    if (held_ < locks_.size()) locks_[held_++] = {lock, release};
  }

  void forget_lock(void* lock) {
    auto* const found = std::find_if(locks_.data(), locks_.data() + held_,
                                     [&](const Lock& each) { return each.lock == lock; });
    if (found != locks_.data() + held_) *found = locks_[--held_];
  }

  // The runtime's counts are first read here, since that may allocate on a new thread.
  void note_exception(_Unwind_Exception* exception) {
    if (uncaught_before_ < 0) {
      uncaught_before_ = std::uncaught_exceptions() - 1;
      caught_before_ = std::current_exception();
    }
    if (in_flight() - 1 < exceptions_.size()) exceptions_[in_flight() - 1] = exception;
  }

  [[noreturn]] void abandon(const Report& report) {
    report_ = report;
    Tracker::fail_scopes_within(outer_scope_);
    if (uncaught_before_ >= 0) end_exceptions();
    while (held_ != 0) {
      const Lock& last = locks_[--held_];
      last.release(last.lock);
    }
    siglongjmp(jump_target, 1);
  }

  static Task*& current() { return this_thread().task; }

  sigjmp_buf jump_target;

 private:
  struct Lock {
    void* lock;
    Action release;
  };

  [[nodiscard]] size_t in_flight() const { return std::uncaught_exceptions() - uncaught_before_; }

  // Leaves the thread's exceptions as the task found them. The oldest explains the failure.
  void end_exceptions() {
    const auto end_catch = [&] {
      read_current_exception(report_);
      abi::__cxa_end_catch();
    };
    while (std::current_exception() && std::current_exception() != caught_before_) end_catch();
    while (in_flight() - 1 < exceptions_.size() && exceptions_[in_flight() - 1] != nullptr) {
      abi::__cxa_begin_catch(exceptions_[in_flight() - 1]);
      end_catch();
    }
  }

  Report& report_;
  Task* outer_;
  const Tracker::Scope* outer_scope_ = Tracker::innermost();
  std::array<Lock, 32> locks_;
  size_t held_ = 0;
  int uncaught_before_ = -1;
  std::exception_ptr caught_before_;
  std::array<_Unwind_Exception*, 4> exceptions_{};  // a destructor may throw during unwinding
};

namespace {

// The end of the header that the Itanium C++ ABI (section 2.2.1) puts before an _Unwind_Exception.
struct ExceptionHeader {
  std::terminate_handler terminate_handler;
  void* next;
  int handler_count;
  int handler_switch_value;
  std::array<void*, 4> personality_data;
};

}  // namespace

bool try_task(Callback<> task, Report& report) {
  Task running(report);
  const TileFrame tiles;  // for those that a jump leaves behind
  if (sigsetjmp(running.jump_target, 0) != 0) return false;
  try {
    task();
    return true;
  } catch (...) {
    read_current_exception(report);
    return false;
  }
}

void report_ended_thread(Report& report) {
  report = make_report(describe(Fault::trap),
                       "it ended a thread of the library's, with pthread_exit or pthread_cancel");
}

void fail_task(const Report& report) { throw Failure(report); }

void fail_by_throw(u32 what, const char* file, u32 line, const char* message, u64 first,
                   u64 second) {
  fail_task(make_report(what, message, file, line, first, second));
}

void fail_by_jump(u32 what, const char* file, u32 line, const char* message, u64 first,
                  u64 second) {
  const Report report = make_report(what, message, file, line, first, second);
  if (Task::current() == nullptr) fail_task(report);
  Task::current()->abandon(report);
}

// At noexcept, the runtime calls the handler that the exception carries. Setting that one leaves
// the process's own alone.
void note_unwinding(_Unwind_Exception* exception) {
  constexpr uint64_t kGnuCpp = 0x474E5543432B2B;  // "GNUCC++"
  if (Task::current() == nullptr || exception->exception_class >> 8 != kGnuCpp) return;
  Task::current()->note_exception(exception);
  (reinterpret_cast<ExceptionHeader*>(exception) - 1)->terminate_handler = abandon_task;
}

void abandon_task(Fault fault, const char* message, const char* file, u32 line) {
  if (Task::current() == nullptr) return;
  Task::current()->abandon(make_report(describe(fault), message, file, line));
}

void abandon_task() { abandon_task(Fault::trap, "it called abort or std::terminate"); }

void note_lock(void* lock, Action release) {
  if (Task::current() != nullptr) Task::current()->note_lock(lock, release);
}

void forget_lock(void* lock) {
  if (Task::current() != nullptr) Task::current()->forget_lock(lock);
}

}  // namespace cccl_c::cpu
