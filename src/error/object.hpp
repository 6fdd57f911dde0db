// The immutable object behind cccl_error_t: an Error rendered once as C fields, text and JSON.
#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "error/error.hpp"

struct cccl_error_t {
  cccl_status_t status = CCCL_SUCCESS;
  const char* text = "";
  const char* json = "";
  const char* function = "";
  const char* argument = "";
  const char* message = "";
  const char* hint = "";
  const char* log = "";
  std::span<const std::string> context;
  const cccl_native_error_t* native = nullptr;
  const cccl_location_t* location = nullptr;
  std::span<const cccl_shown_value_t> values;
  std::span<const cccl_diagnostic_t> diagnostics;
  size_t suppressed = 0;
  const cccl_error_t* cause = nullptr;
};

namespace cccl_c {

inline constexpr size_t kMaxTextBytes = size_t{4} << 20;  // of each field

inline constexpr size_t kMaxContextLines = 64;
inline constexpr size_t kMaxContextLineBytes = kMaxTextBytes / kMaxContextLines;
inline constexpr size_t kMaxCauses = 16;
inline constexpr size_t kMaxCauseBytes = size_t{16} << 20;  // of a chain, as JSON

// What every cccl_error_t that is handed out really is.
struct SharedError : cccl_error_t {
  mutable std::atomic<size_t> owners = 0;
  bool on_heap = false;
  size_t causes_cut = 0;  // if this is the mark that stands for them
};

struct ErrorDeleter {
  void operator()(cccl_error_t* error) const noexcept;
};
using ErrorObject = std::unique_ptr<cccl_error_t, ErrorDeleter>;

ErrorObject share(const cccl_error_t* error) noexcept;

// Never null: with no memory, the result is a spare object with the same status. A `cause` takes
// the place of the error's own.
ErrorObject render(const Error& error, std::string_view function, ErrorObject cause = {}) noexcept;

// Null texts are absent, but for the message, which is then the status's description.
ErrorObject make_error(cccl_status_t status, const char* function, const char* argument,
                       const char* message, const char* hint, ErrorObject cause) noexcept;

// `error` with one more line of context. Null if it can take no more, or there is no memory.
ErrorObject append_context(const cccl_error_t& error, std::string_view line) noexcept;

}  // namespace cccl_c
