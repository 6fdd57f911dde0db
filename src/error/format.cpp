#include "error/format.hpp"

#include <fmt/format.h>

#include <array>

#include "error/status.hpp"
#include "error/text.hpp"

namespace cccl_c {
namespace {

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

// All of one error but its hint and its causes.
std::string fault(const cccl_error_t& error, std::string_view indent) {
  std::string text = *error.function != 0 ? fmt::format("{}: ", error.function) : "";
  text += error.message;
  for (const cccl_diagnostic_t& diagnostic : error.diagnostics) text += '\n' + to_text(diagnostic);
  if (error.suppressed != 0) {
    text += fmt::format("\n({} follow-on error{} hidden; the full log is in the error object)",
                        error.suppressed, error.suppressed == 1 ? "" : "s");
  }
  for (const std::string& line : error.context)
    text += fmt::format("\n{}context: {}", indent, line);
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

std::string to_json(std::span<const std::string> lines) {
  std::string json;
  for (const std::string& line : lines)
    json.append(json.empty() ? "" : ",").append(json_string(line));
  return '[' + json + ']';
}

}  // namespace

std::string format_text(const cccl_error_t& error) {
  std::string text = fault(error, "");
  std::string_view outer_hint = error.hint;
  for (const cccl_error_t* cause = error.cause; cause != nullptr; cause = cause->cause) {
    text += "\ncaused by: " + fault(*cause, "  ");
    // A cause with no function is a step of the same call, whose own hint knows better.
    const bool is_overruled = *cause->function == 0 && !outer_hint.empty();
    if (*cause->hint == 0 || cause->hint == outer_hint || is_overruled) continue;
    outer_hint = cause->hint;
    text += fmt::format("\n  hint: {}", cause->hint);
  }
  if (*error.hint != 0) text += fmt::format("\nhint: {}", error.hint);
  return text;
}

std::string format_json(const cccl_error_t& e) {
  return fmt::format(
      R"({{"status":"{}","code":{},"function":{},"argument":{},"message":{},"hint":{},)"
      R"("context":{},"native":{},"diagnostics":{},"suppressed":{},"location":{},"values":{},)"
      R"("log":{},"cause":{}}})",
      status_name(e.status), static_cast<int>(e.status), json_string(e.function),
      json_string(e.argument), json_string(e.message), json_string(e.hint), to_json(e.context),
      to_json(e.native), to_json(e.diagnostics), e.suppressed, to_json(e.location),
      to_json(e.values), json_string(e.log), e.cause != nullptr ? e.cause->json : "null");
}

}  // namespace cccl_c
