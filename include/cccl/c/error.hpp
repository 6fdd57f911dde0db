// Exceptions inside a C++ library, and statuses at its C interface. Header-only C++17 over the
// functions of error.h, so no C++ type crosses the ABI.
//
//   extern "C" cccl_status_t mylib_sum(const int32_t* in, uint64_t n, int32_t* sum) {
//     return cccl::c::guard(__func__, [&] {
//       cccl::c::check(cccl_reduce(in, sum, n, CCCL_INT32, CCCL_PLUS, nullptr, nullptr));
//     });
//   }
#ifndef CCCL_C_ERROR_HPP
#define CCCL_C_ERROR_HPP

#include <cccl/c/error.h>

#include <exception>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

namespace cccl::c {

namespace detail {

struct boundary;

// A text argument: a C string, which may be null, or a std::string.
struct text {
  text(const char* given = nullptr) noexcept : bytes(given) {}
  text(const std::string& given) noexcept : bytes(given.c_str()) {}

  const char* bytes;
};

}  // namespace detail

// A failure as an exception. Making or copying one never throws: with no memory it keeps its
// status.
class error : public std::exception {
 public:
  // A failure of your own. It leaves the slot alone until `guard` records it, under the guard's
  // function. CCCL_SUCCESS is no failure, and becomes CCCL_ERROR_INTERNAL.
  error(cccl_status_t status, detail::text message, detail::text argument = {},
        detail::text hint = {}) noexcept
      : object_(cccl_error_create(status != CCCL_SUCCESS ? status : CCCL_ERROR_INTERNAL, nullptr,
                                  argument.bytes, message.bytes, hint.bytes, nullptr)) {}

  error(const error& other) noexcept
      : std::exception(other),
        object_(cccl_error_copy(other.object_)),
        is_recorded_(other.is_recorded_) {}
  error& operator=(error other) noexcept {
    std::swap(object_, other.object_);
    is_recorded_ = other.is_recorded_;
    return *this;
  }
  ~error() override { cccl_error_free(object_); }

  // The whole text, as cccl_get_error gives it.
  [[nodiscard]] const char* what() const noexcept override { return cccl_error_text(object_); }
  [[nodiscard]] cccl_status_t status() const noexcept { return cccl_error_status(object_); }
  [[nodiscard]] const char* function() const noexcept { return cccl_error_function(object_); }
  [[nodiscard]] const char* argument() const noexcept { return cccl_error_argument(object_); }
  [[nodiscard]] const char* message() const noexcept { return cccl_error_message(object_); }
  [[nodiscard]] const char* hint() const noexcept { return cccl_error_hint(object_); }
  // For the other fields' accessors. Never null, and owned by the exception.
  [[nodiscard]] const cccl_error_t* get() const noexcept { return object_; }

 private:
  explicit error(cccl_error_t* taken) noexcept : object_(taken), is_recorded_(true) {}

  friend void check(cccl_status_t status);
  friend struct detail::boundary;

  cccl_error_t* object_;
  bool is_recorded_ = false;
};

// Throws unless `status` is CCCL_SUCCESS. The exception takes the error out of the slot. If that
// has another status it is some earlier call's, and stays.
inline void check(cccl_status_t status) {
  if (status == CCCL_SUCCESS) return;
  cccl_error_t* taken = cccl_get_status() == status ? cccl_error_take() : nullptr;
  if (taken != nullptr) throw error(taken);
  throw error(status, nullptr);
}

namespace detail {

struct hints {
  const char* no_memory;
  const char* standard;
  const char* unknown;
};

// The exception being handled; null if it is another language's. Cancellation is thrown on.
// Neither has an object, so the sanitizer takes the handler for a null reference.
__attribute__((no_sanitize("null"))) inline std::exception_ptr caught() {
  if (std::exception_ptr thrown = std::current_exception()) return thrown;
#ifdef __GLIBCXX__
  try {
    throw;
  } catch (const abi::__foreign_exception&) {
    return nullptr;
  }
#else
  throw;
#endif
}

inline std::exception_ptr nested_in(const std::exception_ptr& thrown) noexcept {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::nested_exception& outer) {
    return outer.nested_ptr();
  } catch (...) {  // NOLINT(bugprone-empty-catch): it holds none
  }
  return nullptr;
}

template <class Boundary>
cccl_error_t* to_error(Boundary& boundary, const std::exception_ptr& thrown, const char* function,
                       cccl_error_t* cause) noexcept {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const typename Boundary::exception& own) {
    return boundary.adopt(own, function, cause);
  } catch (const std::bad_alloc&) {
    return boundary.make(CCCL_ERROR_OUT_OF_HOST_MEMORY, function, nullptr,
                         Boundary::hints.no_memory, cause);
  } catch (const std::exception& other) {
    return boundary.make(CCCL_ERROR_INTERNAL, function, other.what(), Boundary::hints.standard,
                         cause);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the same as another language's
  }
  return boundary.make(CCCL_ERROR_INTERNAL, function, "an exception of unknown type was thrown",
                       Boundary::hints.unknown, cause);
}

// The exception being handled as an error, for `guard` and for cccl_c's own exports alike. A
// Boundary names its own `exception` type, which it can `adopt`, and can `make` any other error.
template <class Boundary>
cccl_error_t* current_error(Boundary& boundary, const char* function) {
  const std::exception_ptr thrown = caught();
  // A list, since an error is made after its cause and recursion could overflow the stack.
  std::vector<std::exception_ptr> nested;
  try {
    for (auto inner = nested_in(thrown); inner; inner = nested_in(inner)) nested.push_back(inner);
  } catch (const std::bad_alloc&) {
    nested.clear();
  }
  cccl_error_t* cause = nullptr;
  for (; !nested.empty(); nested.pop_back()) cause = to_error(boundary, nested.back(), "", cause);
  return to_error(boundary, thrown, function, cause);
}

struct boundary {
  using exception = error;
  static constexpr detail::hints hints{"free some memory and call again", nullptr, nullptr};

  cccl_error_t* adopt(const error& own, const char* function, cccl_error_t* cause) noexcept {
    is_recorded = own.is_recorded_ && cause == nullptr;
    if (is_recorded) return cccl_error_copy(own.get());
    return cccl_error_create(own.status(), *own.function() != 0 ? own.function() : function,
                             own.argument(), own.message(), own.hint(), cause);
  }
  cccl_error_t* make(cccl_status_t status, const char* function, const char* message,
                     const char* hint, cccl_error_t* cause) noexcept {
    is_recorded = false;
    return cccl_error_create(status, function, nullptr, message, hint, cause);
  }

  bool is_recorded = false;  // whether the observer and the log have had the last error made
};

}  // namespace detail

// Runs `body`, which returns void or a cccl_status_t, and returns its status. Any exception becomes
// the slot's error, and nested ones its causes:
//
//   an error from `check`   goes back with every field
//   an error of your own    is recorded under `function`
//   std::bad_alloc          CCCL_ERROR_OUT_OF_HOST_MEMORY
//   any other               CCCL_ERROR_INTERNAL, with its what()
//
// Not noexcept, as thread cancellation must unwind through it.
template <class Body>
cccl_status_t guard(const char* function, Body&& body) {
  using result = std::decay_t<std::invoke_result_t<Body>>;
  static_assert(std::is_void_v<result> || std::is_same_v<result, cccl_status_t>,
                "the body of cccl::c::guard must return void or a cccl_status_t");
  detail::boundary boundary;
  cccl_error_t* failure = nullptr;
  try {
    if constexpr (std::is_void_v<result>) {
      std::forward<Body>(body)();
    } else {
      check(std::forward<Body>(body)());
    }
    return CCCL_SUCCESS;
  } catch (...) {
    failure = detail::current_error(boundary, function);
  }
  // Outside the handler: the C++ runtime aborts if the observer is cancelled inside one.
  if (!boundary.is_recorded) return cccl_error_raise(failure);
  cccl_error_restore(failure);
  return cccl_get_status();
}

}  // namespace cccl::c

#endif
