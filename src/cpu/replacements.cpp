#include "cpu/replacements.hpp"

#include <cxxabi.h>
#include <pthread.h>

#include <cstdlib>
#include <exception>
#include <new>

#include "cpu/division.hpp"
#include "cpu/exceptions.hpp"
#include "support/thread_exit.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ runtime's, which no header declares
extern "C" _Unwind_Reason_Code __gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class,
                                                    _Unwind_Exception*, _Unwind_Context*);
// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's, which NDEBUG hides
extern "C" void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;

// From glibc 2.30. Code that loads with an older one does not import them.
// NOLINTBEGIN(readability-redundant-declaration)
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int pthread_mutex_clocklock(pthread_mutex_t*, clockid_t, const timespec*) noexcept;
[[gnu::weak]] int pthread_rwlock_clockrdlock(pthread_rwlock_t*, clockid_t,
                                             const timespec*) noexcept;
[[gnu::weak]] int pthread_rwlock_clockwrlock(pthread_rwlock_t*, clockid_t,
                                             const timespec*) noexcept;
}
#pragma GCC visibility pop
// NOLINTEND(readability-redundant-declaration)

namespace cccl_c::cpu {
namespace {

_Unwind_Reason_Code personality(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                _Unwind_Exception* exception, _Unwind_Context* context) {
  note_unwinding(exception);
  return __gxx_personality_v0(version, actions, kind, exception, context);
}

// A thread that the caller's code has started has no task to end, so there these pass the call on.
template <auto real>
void end_task() {
  abandon_task();
  real();
}

template <auto real>
void call_missing_virtual() {
  abandon_task(cccl_rt::Fault::trap, "it called a pure virtual or deleted function");
  real();
}

// The system's assert, which a header may call directly.
void fail_assertion(const char* text, const char* file, unsigned line, const char* function) {
  abandon_task(cccl_rt::Fault::assertion, text, file, line);
  __assert_fail(text, file, line, function);
}

// What -D_GLIBCXX_ASSERTIONS adds to the standard library.
void fail_library_assertion(const char* file, int line, const char* function, const char* text) {
  fail_assertion(text, file, line, function);
}

// `taken` is the result with which `real` says that it has the lock.
template <class Lock, auto real, auto release, int taken, class... Deadline>
int acquire(Lock* lock, Deadline... deadline) {
  const int result = real(lock, deadline...);
  if (result == taken) note_lock(lock, [](void* held) { release(static_cast<Lock*>(held)); });
  return result;
}

template <auto real, class... Deadline>
constexpr auto lock_mutex = acquire<pthread_mutex_t, real, pthread_mutex_unlock, 0, Deadline...>;
template <auto real, class... Deadline>
constexpr auto lock_shared = acquire<pthread_rwlock_t, real, pthread_rwlock_unlock, 0, Deadline...>;

template <class Lock, auto real>
auto release(Lock* lock) {
  forget_lock(lock);
  return real(lock);
}

// A throw allocates before it evaluates its operand, which may abandon the task. Until it is
// thrown, that memory is held as a lock is.
void* allocate_exception(size_t size) {
  void* const memory = abi::__cxa_allocate_exception(size);
  note_lock(memory, abi::__cxa_free_exception);
  return memory;
}

void throw_exception(void* memory, std::type_info* type, void (*destroy)(void*)) {
  forget_lock(memory);
  abi::__cxa_throw(memory, type, destroy);
}

// std::make_exception_ptr takes the memory over with this.
void* init_exception(void* memory, std::type_info* type, void (*destroy)(void*)) {
  forget_lock(memory);
  return abi::__cxa_init_primary_exception(memory, type, destroy);
}

// The destructors of globals and of thread-local variables run outside any run, so each is a task
// whose failure is ignored.
template <auto real>
int register_destructor(void (*destroy)(void*), void* object, void* library) {
  struct Entry {
    void (*destroy)(void*);
    void* object;
  };
  auto* const entry = new (std::nothrow) Entry{destroy, object};
  if (entry == nullptr) return -1;
  const auto run = [](void* registered) {
    const Entry copy = *static_cast<Entry*>(registered);
    delete static_cast<Entry*>(registered);
    cccl_rt::Report unread;
    try_task([&] { copy.destroy(copy.object); }, unread);
  };
  return real(run, entry,
              library);  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): `run` owns it
}

}  // namespace

void* replacement_for(std::string_view symbol) {
  using Time = const timespec*;
  using Guard = abi::__guard;  // of a local static
  const std::pair<std::string_view, void*> table[] = {
      {"__gxx_personality_v0", address_of(personality)},
      {"_ZSt9terminatev", address_of(end_task<std::terminate>)},
      {"abort", address_of(end_task<std::abort>)},
      {"__cxa_pure_virtual", address_of(call_missing_virtual<abi::__cxa_pure_virtual>)},
      {"__cxa_deleted_virtual", address_of(call_missing_virtual<abi::__cxa_deleted_virtual>)},
      {"__assert_fail", address_of(fail_assertion)},
      {"_ZSt21__glibcxx_assert_failPKciS0_S0_", address_of(fail_library_assertion)},
      {"__cxa_allocate_exception", address_of(allocate_exception)},
      {"__cxa_free_exception", address_of(release<void, abi::__cxa_free_exception>)},
      {"__cxa_throw", address_of(throw_exception)},
      {"__cxa_init_primary_exception", address_of(init_exception)},
      {"pthread_mutex_lock", address_of(lock_mutex<pthread_mutex_lock>)},
      {"pthread_mutex_trylock", address_of(lock_mutex<pthread_mutex_trylock>)},
      {"pthread_mutex_timedlock", address_of(lock_mutex<pthread_mutex_timedlock, Time>)},
      {"pthread_mutex_clocklock", address_of(lock_mutex<pthread_mutex_clocklock, clockid_t, Time>)},
      {"pthread_mutex_unlock", address_of(release<pthread_mutex_t, pthread_mutex_unlock>)},
      {"pthread_rwlock_rdlock", address_of(lock_shared<pthread_rwlock_rdlock>)},
      {"pthread_rwlock_wrlock", address_of(lock_shared<pthread_rwlock_wrlock>)},
      {"pthread_rwlock_tryrdlock", address_of(lock_shared<pthread_rwlock_tryrdlock>)},
      {"pthread_rwlock_trywrlock", address_of(lock_shared<pthread_rwlock_trywrlock>)},
      {"pthread_rwlock_timedrdlock", address_of(lock_shared<pthread_rwlock_timedrdlock, Time>)},
      {"pthread_rwlock_timedwrlock", address_of(lock_shared<pthread_rwlock_timedwrlock, Time>)},
      {"pthread_rwlock_clockrdlock",
       address_of(lock_shared<pthread_rwlock_clockrdlock, clockid_t, Time>)},
      {"pthread_rwlock_clockwrlock",
       address_of(lock_shared<pthread_rwlock_clockwrlock, clockid_t, Time>)},
      {"pthread_rwlock_unlock", address_of(release<pthread_rwlock_t, pthread_rwlock_unlock>)},
      {"__cxa_guard_acquire",
       address_of(acquire<Guard, abi::__cxa_guard_acquire, abi::__cxa_guard_abort, 1>)},
      {"__cxa_guard_release", address_of(release<Guard, abi::__cxa_guard_release>)},
      {"__cxa_guard_abort", address_of(release<Guard, abi::__cxa_guard_abort>)},
      {"__cxa_atexit", address_of(register_destructor<abi::__cxa_atexit>)},
      {"__cxa_thread_atexit", address_of(register_destructor<__cxa_thread_atexit_impl>)},
  };
  for (const auto& [name, replacement] : table) {
    if (name == symbol) return replacement;
  }
  return division_replacement_for(symbol);
}

}  // namespace cccl_c::cpu
