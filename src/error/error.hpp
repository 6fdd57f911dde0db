// The one exception type. Building it never throws: with no memory it keeps only its status.
#pragma once

#include <cccl/c/error.h>
#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cccl_c {

struct Diagnostic {
  cccl_severity_t severity = CCCL_SEVERITY_ERROR;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;  // in characters of source_line, from 1
  std::string message;
  std::string source_line;
};

struct NativeError {
  cccl_native_domain_t domain = CCCL_DOMAIN_DRIVER;
  int code = 0;
  std::string name;
  std::string explanation;
  bool context_lost = false;
};

struct Location {
  std::string file;
  uint32_t line = 0;
  uint32_t block = 0;
  uint32_t thread = 0;
  int64_t index = -1;
  std::string array;
  int64_t segment = -1;
  int64_t begin = -1;
  int64_t end = -1;
};

struct ShownValue {
  std::string text;
  std::string hex;
  size_t size = 0;
};

class Error;

struct ErrorDetails {
  std::string argument;
  std::string message;
  std::string hint;
  std::string log;
  std::optional<NativeError> native;
  std::optional<Location> location;
  std::vector<ShownValue> values;
  std::vector<Diagnostic> diagnostics;
  size_t suppressed = 0;
  std::shared_ptr<const Error> cause;
};

// A message states the fault with the argument and the values seen, in lower case and with no
// full stop. The hint says what to do. Callers' text is only ever a format argument.
//
//   throw Error(CCCL_ERROR_INVALID_ARGUMENT, "{} is NULL", name).argument(name).hint("pass ...");
class Error : public std::exception {
 public:
  explicit Error(cccl_status_t status) noexcept : status_(status) {}

  template <class... Args>
  Error(cccl_status_t status, fmt::format_string<Args...> format, Args&&... args) noexcept
      : status_(status) {
    set_message(format, fmt::make_format_args(args...));
  }

  Error& argument(std::string_view name) noexcept;
  Error& log(std::string_view text) noexcept;
  Error& cause(const Error& cause) noexcept;

  template <class... Args>
  Error& hint(fmt::format_string<Args...> format, Args&&... args) noexcept {
    return set_hint(format, fmt::make_format_args(args...));
  }

  // Changes any field. Copies of an Error share their details until one is edited.
  template <class Edit>
  Error& edit(Edit&& change) noexcept {
    try {
      if (details_.use_count() > 1) details_ = std::make_shared<ErrorDetails>(*details_);
      if (details_) change(*details_);
    } catch (const std::exception&) {
      details_.reset();
    }
    return *this;
  }

  [[nodiscard]] cccl_status_t status() const noexcept { return status_; }
  // Null if memory ran out while the error was built.
  [[nodiscard]] const ErrorDetails* details() const noexcept { return details_.get(); }
  [[nodiscard]] const char* what() const noexcept override;

 private:
  void set_message(fmt::string_view format, fmt::format_args args) noexcept;
  Error& set_hint(fmt::string_view format, fmt::format_args args) noexcept;

  cccl_status_t status_;
  std::shared_ptr<ErrorDetails> details_;
};

// Runs `body`, and lets `annotate(Error&)` add what this scope knows to a failure on its way out.
template <class Body, class Annotate>
decltype(auto) with_context(Body&& body, Annotate&& annotate) {
  try {
    return body();
  } catch (Error& error) {
    annotate(error);
    throw;
  }
}

// Collects independent faults, so that one failed call reports them all.
class Problems {
 public:
  void add(const Error& error) noexcept;

  // Runs a check that reports by throwing. Returns whether it passed.
  template <class Check>
  bool check(Check&& check) {
    try {
      check();
      return true;
    } catch (const Error& error) {
      add(error);
      return false;
    }
  }

  [[nodiscard]] bool empty() const noexcept { return !first_; }

  [[nodiscard]] const std::optional<Error>& first() const noexcept { return first_; }

  // Throws the first fault, with every later one among its diagnostics.
  void raise_if_any() const {
    if (first_) throw Error(*first_);
  }

 private:
  std::optional<Error> first_;
};

}  // namespace cccl_c
