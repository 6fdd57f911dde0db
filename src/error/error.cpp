#include "error/error.hpp"

#include <fmt/format.h>

#include "error/status.hpp"

namespace cccl_c {

void Error::set_message(fmt::string_view format, fmt::format_args args) noexcept {
  try {
    details_ = std::make_shared<ErrorDetails>();
  } catch (const std::bad_alloc&) {
    return;
  }
  edit([&](ErrorDetails& details) { details.message = fmt::vformat(format, args); });
}

Error& Error::set_hint(fmt::string_view format, fmt::format_args args) noexcept {
  return edit([&](ErrorDetails& details) { details.hint = fmt::vformat(format, args); });
}

Error& Error::argument(std::string_view name) noexcept {
  return edit([&](ErrorDetails& details) { details.argument = name; });
}

Error& Error::log(std::string_view text) noexcept {
  return edit([&](ErrorDetails& details) { details.log = text; });
}

Error& Error::cause(const Error& cause) noexcept {
  return edit([&](ErrorDetails& details) { details.cause = std::make_shared<Error>(cause); });
}

const char* Error::what() const noexcept {
  return details_ ? details_->message.c_str() : status_description(status_);
}

void Problems::add(const Error& error) noexcept {
  if (!first_) {
    first_ = error;
    return;
  }
  const ErrorDetails* more = error.details();
  if (more == nullptr) return;
  first_->edit([&](ErrorDetails& details) {
    const auto add_line = [&](cccl_severity_t severity, const std::string& text) {
      if (!text.empty()) details.diagnostics.push_back({.severity = severity, .message = text});
    };
    add_line(CCCL_SEVERITY_ERROR, more->message);
    details.diagnostics.insert(details.diagnostics.end(), more->diagnostics.begin(),
                               more->diagnostics.end());
    if (more->hint != details.hint) add_line(CCCL_SEVERITY_NOTE, more->hint);
    details.suppressed += more->suppressed;
    details.log += more->log;
  });
}

}  // namespace cccl_c
