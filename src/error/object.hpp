// The immutable object behind cccl_error_t: an Error rendered once as C fields, text and JSON.
#pragma once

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
  const cccl_native_error_t* native = nullptr;
  const cccl_location_t* location = nullptr;
  std::span<const cccl_shown_value_t> values;
  std::span<const cccl_diagnostic_t> diagnostics;
  size_t suppressed = 0;
  const cccl_error_t* cause = nullptr;
  bool on_heap = false;
};

namespace cccl_c {

inline constexpr size_t kMaxTextBytes = size_t{4} << 20;  // of each field

struct ErrorDeleter {
  void operator()(cccl_error_t* error) const noexcept;
};
using ErrorObject = std::unique_ptr<cccl_error_t, ErrorDeleter>;

// Never null: with no memory, the result is a static object with the same status.
ErrorObject render(const Error& error, std::string_view function) noexcept;

}  // namespace cccl_c
