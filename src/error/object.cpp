#include "error/object.hpp"

#include <fmt/format.h>

#include <array>
#include <forward_list>

#include "error/status.hpp"
#include "error/text.hpp"

namespace cccl_c {
namespace {

#define CCCL_C_NO_MEMORY " (no memory was left for details)"
#define CCCL_C_STATIC_ERROR(name, description)                                                     \
  cccl_error_t{.status = (name),                                                                   \
               .text = description CCCL_C_NO_MEMORY,                                               \
               .json = R"({"status":")" #name                                                      \
                       R"(","function":"","argument":"","message":")" description CCCL_C_NO_MEMORY \
                       R"(","hint":"","native":null,"diagnostics":[],)"                            \
                       R"("suppressed":0,"location":null,"values":[],"log":"","cause":null})",     \
               .message = description CCCL_C_NO_MEMORY},
constinit std::array static_errors{CCCL_C_FAILURES(CCCL_C_STATIC_ERROR)};

cccl_error_t* static_error(cccl_status_t status) {
  for (cccl_error_t& error : static_errors) {
    if (error.status == status) return &error;
  }
  return static_error(CCCL_ERROR_INTERNAL);
}

constexpr std::array kDomains{"driver", "runtime", "nvrtc", "nvjitlink"};
constexpr std::array kSeverities{"error", "warning", "note"};

// The source line, then a caret under the column. Tabs are kept so that the caret lines up.
std::string excerpt(const cccl_diagnostic_t& diagnostic) {
  const std::string_view line = diagnostic.source_line;
  if (line.empty()) return {};
  std::string text = fmt::format("\n    {}", line);
  if (diagnostic.column == 0) return text;
  text += "\n    ";
  uint32_t column = 1;
  for (const char c : line) {
    if ((c & 0xC0) == 0x80) continue;
    if (column++ == diagnostic.column) break;
    text += c == '\t' ? '\t' : ' ';
  }
  return text + '^';
}

std::string to_text(const cccl_diagnostic_t& diagnostic) {
  std::string text = diagnostic.file;
  if (diagnostic.line != 0) text += fmt::format(":{}", diagnostic.line);
  if (diagnostic.column != 0) text += fmt::format(":{}", diagnostic.column);
  if (!text.empty()) text += ": ";
  if (diagnostic.severity != CCCL_SEVERITY_ERROR) {
    text += fmt::format("{}: ", kSeverities.at(diagnostic.severity));
  }
  return text + diagnostic.message + excerpt(diagnostic);
}

std::string to_text(const cccl_error_t& error) {
  std::string text = *error.function != 0 ? fmt::format("{}: ", error.function) : "";
  text += error.message;
  for (const cccl_diagnostic_t& diagnostic : error.diagnostics) text += '\n' + to_text(diagnostic);
  if (error.suppressed != 0) {
    text += fmt::format("\n({} follow-on error{} hidden; the full log is in the error object)",
                        error.suppressed, error.suppressed == 1 ? "" : "s");
  }
  for (const cccl_error_t* cause = error.cause; cause != nullptr; cause = cause->cause) {
    text += fmt::format("\ncaused by: {}", cause->message);
  }
  if (*error.hint != 0) text += fmt::format("\nhint: {}", error.hint);
  return text;
}

std::string to_json(const cccl_native_error_t* native) {
  if (native == nullptr) return "null";
  return fmt::format(R"({{"domain":"{}","code":{},"name":{},"explanation":{},"context_lost":{}}})",
                     kDomains.at(native->domain), native->code, json_string(native->name),
                     json_string(native->explanation), native->context_lost);
}

std::string to_json(const cccl_location_t* at) {
  if (at == nullptr) return "null";
  const auto known = [](int64_t position) {
    return position < 0 ? "null" : fmt::to_string(position);
  };
  return fmt::format(R"({{"file":{},"line":{},"block":{},"thread":{},"index":{},"array":{},)"
                     R"("segment":{},"begin":{},"end":{}}})",
                     json_string(at->file), at->line, at->block, at->thread, known(at->index),
                     json_string(at->array), known(at->segment), known(at->begin), known(at->end));
}

std::string to_json(std::span<const cccl_shown_value_t> values) {
  std::string json;
  for (const cccl_shown_value_t& value : values) {
    json += fmt::format(R"({}{{"text":{},"hex":"{}","size":{}}})", json.empty() ? "" : ",",
                        json_string(value.text), value.hex, value.size);
  }
  return '[' + json + ']';
}

std::string to_json(std::span<const cccl_diagnostic_t> diagnostics) {
  std::string json;
  for (const cccl_diagnostic_t& d : diagnostics) {
    json += fmt::format(
        R"({}{{"severity":"{}","file":{},"line":{},"column":{},"message":{},"source_line":{}}})",
        json.empty() ? "" : ",", kSeverities.at(d.severity), json_string(d.file), d.line, d.column,
        json_string(d.message), json_string(d.source_line));
  }
  return '[' + json + ']';
}

std::string to_json(const cccl_error_t& e) {
  return fmt::format(
      R"({{"status":"{}","function":{},"argument":{},"message":{},"hint":{},"native":{},)"
      R"("diagnostics":{},"suppressed":{},"location":{},"values":{},"log":{},"cause":{}}})",
      status_name(e.status), json_string(e.function), json_string(e.argument),
      json_string(e.message), json_string(e.hint), to_json(e.native), to_json(e.diagnostics),
      e.suppressed, to_json(e.location), to_json(e.values), json_string(e.log),
      e.cause != nullptr ? e.cause->json : "null");
}

// Owns everything that its base points to.
class HeapError : public cccl_error_t {
 public:
  HeapError(cccl_status_t failure, const ErrorDetails& details, std::string_view entry_point) {
    on_heap = true;
    status = failure;
    function = keep(entry_point);
    argument = keep(details.argument);
    message = keep(details.message);
    hint = keep(details.hint);
    log = keep(details.log);
    suppressed = details.suppressed;
    if (const auto& n = details.native) {
      native_ = {n->domain, n->code, keep(n->name), keep(n->explanation), n->context_lost};
      native = &native_;
    }
    if (const auto& at = details.location) {
      location_ = {keep(at->file),  at->line,    at->block, at->thread, at->index,
                   keep(at->array), at->segment, at->begin, at->end};
      location = &location_;
    }
    for (const ShownValue& value : details.values) {
      values_.push_back({keep(value.text), keep(value.hex), value.size});
    }
    values = values_;
    for (const Diagnostic& d : details.diagnostics) {
      diagnostics_.push_back(
          {d.severity, keep(d.file), d.line, d.column, keep(d.message), keep(d.source_line)});
    }
    diagnostics = diagnostics_;
    if (details.cause) cause_ = render(*details.cause, "");
    cause = cause_.get();
    text = strings_.emplace_front(to_text(*this)).c_str();
    json = strings_.emplace_front(to_json(*this)).c_str();
  }

 private:
  const char* keep(std::string_view bytes) {
    return bytes.empty() ? "" : strings_.emplace_front(clean_text(bytes, kMaxTextBytes)).c_str();
  }

  std::forward_list<std::string> strings_;
  cccl_native_error_t native_{};
  cccl_location_t location_{};
  std::vector<cccl_shown_value_t> values_;
  std::vector<cccl_diagnostic_t> diagnostics_;
  ErrorObject cause_;
};

}  // namespace

void ErrorDeleter::operator()(cccl_error_t* error) const noexcept {
  if (error->on_heap) delete static_cast<HeapError*>(error);
}

ErrorObject render(const Error& error, std::string_view function) noexcept {
  try {
    if (const ErrorDetails* details = error.details()) {
      return ErrorObject(new HeapError(error.status(), *details, function));
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the static text stands in
  }
  return ErrorObject(static_error(error.status()));
}

}  // namespace cccl_c
