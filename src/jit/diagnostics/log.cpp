#include "jit/diagnostics/log.hpp"

#include <array>
#include <optional>

#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

using Kind = LogError::Kind;
constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestChain = 64;

// What stands between the first pair of quotes of either kind.
std::string_view first_quoted(std::string_view text) {
  const size_t open = text.find_first_of("\"'");
  return open == kNone ? "" : before(text.substr(open + 1), text.substr(open, 1));
}

void classify(LogError& error) {
  struct Pattern {
    Kind kind;
    std::string_view starts;
    std::string_view holds;
    bool name_follows = false;  // rather than being the first thing in quotes
  };
  static constexpr std::array<Pattern, 25> kPatterns{{
      {Kind::other, "static", "assert"},
      {Kind::other, "#error", ""},
      {Kind::undefined_name, "identifier \"", "\" is undefined"},
      {Kind::undefined_name, "'", "' was not declared in this scope"},
      {Kind::undefined_name, "'", "' has not been declared"},
      {Kind::undefined_name, "'", "' does not name a type"},
      {Kind::undefined_name, "there are no arguments to '", ""},
      {Kind::undefined_name, "use of undeclared identifier '", ""},
      {Kind::undefined_name, "unknown type name '", ""},
      {Kind::undefined_name, "no template named '", ""},
      {Kind::undefined_name, "the global scope has no \"", ""},
      {Kind::undefined_member, "", " has no member ", true},
      {Kind::undefined_member, "no member named '", ""},
      {Kind::undefined_member, "no type named '", ""},
      {Kind::undefined_member, "'", "' is not a member of "},
      {Kind::undefined_member, "'", "' in namespace '"},
      {Kind::missing_return, "missing return statement", ""},
      {Kind::missing_return, "no return statement", ""},
      {Kind::missing_return, "control reaches end", ""},
      {Kind::missing_return, "non-void ", " does not return a value"},
      {Kind::missing_include, "cannot open source file", ""},
      {Kind::missing_include, "could not open source file", ""},
      {Kind::missing_include, "'", "' file not found"},
      {Kind::syntax, "expected ", ""},
      {Kind::syntax, "extraneous ", ""},
  }};
  const std::string_view text = error.text;
  if (text.ends_with(": No such file or directory")) {
    error.kind = Kind::missing_include;
    error.name = before(text, ": No such");
    return;
  }
  for (const auto& [kind, starts, holds, name_follows] : kPatterns) {
    if (!text.starts_with(starts) || !contains(text, holds)) continue;
    error.kind = kind;
    error.name = first_quoted(name_follows ? after(text, holds) : text);
    return;
  }
}

// Removes ":12" from the end of `text`, and gives 12.
std::optional<uint32_t> take_last_number(std::string_view& text) {
  const size_t colon = text.rfind(':');
  const auto number = colon == kNone ? std::nullopt : number_in<uint32_t>(text.substr(colon + 1));
  if (number) text = text.substr(0, colon);
  return number;
}

// "file:12" or "file:12:3". Anything else, such as the name of a program, is no place.
Place gnu_place(std::string_view text) {
  const std::optional<uint32_t> last = take_last_number(text);
  if (!last) return {};
  const std::optional<uint32_t> line = take_last_number(text);
  return {std::string(text), line.value_or(*last), line ? *last : 0};
}

// "file(12)"
Place nvrtc_place(std::string_view text) {
  const size_t open = text.rfind('(');
  if (open == kNone || !text.ends_with(')')) return {};
  const auto line = number_in<uint32_t>(text.substr(open + 1, text.size() - open - 2));
  return line ? Place{std::string(text.substr(0, open)), *line} : Place{};
}

// "PLACE: SEVERITY: TEXT", where NVRTC may put a number after the severity.
struct Heading {
  std::string_view place;
  bool is_error = false;
  bool is_note = false;
  std::string_view text;
};

std::optional<Heading> read_heading(std::string_view line) {
  if (line.starts_with(' ') || line.starts_with('\t')) return std::nullopt;
  for (size_t at = 0; (at = line.find(": ", at)) != kNone; at += 2) {
    const std::string_view rest = line.substr(at + 2);
    const std::string_view severity = before(before(rest, ": "), " #");
    const bool is_error = severity == "error" || severity == "fatal error" ||
                          severity == "catastrophic error" || severity == "internal error";
    if (is_error || severity == "note" || severity == "warning" || severity == "remark") {
      return Heading{line.substr(0, at), is_error, severity == "note", after(rest, ": ")};
    }
  }
  return std::nullopt;
}

bool is_caret_line(std::string_view line) {
  return contains(line, "^") && line.find_first_not_of(" \t~^") == kNone;
}

void extend(std::vector<Place>& chain, Place place) {
  if (place.line != 0 && chain.size() < kLongestChain) chain.push_back(std::move(place));
}

// A message is a heading, more text, the source line, a caret, and then its context.
std::vector<LogError> parse_nvrtc(std::string_view log) {
  std::vector<LogError> errors;
  bool in_error = false;
  bool in_quotation = false;  // the caller's own words, which may look like anything
  for (const std::string_view line : split(log, "\n")) {
    if (const auto heading = in_quotation ? std::nullopt : read_heading(line)) {
      in_error = heading->is_error;
      if (!in_error) continue;
      errors.push_back({.place = nvrtc_place(heading->place),
                        .text = std::string(heading->text),
                        .heading = std::string(line)});
      in_quotation = heading->text.starts_with("static assertion failed with");
    } else if (!in_error) {
      continue;
    } else if (LogError& error = errors.back(); is_caret_line(line)) {
      constexpr size_t kIndent = 2;
      const size_t caret = line.find('^');
      if (caret >= kIndent) error.place.column = static_cast<uint32_t>(caret - kIndent + 1);
      in_quotation = false;
    } else if (const size_t at = line.rfind(" at line "); at != kNone && error.place.column != 0) {
      const std::string_view where = after(line.substr(at), " at line ");
      const std::string_view file = after(where, " of ");
      extend(error.chain, {file.empty() ? error.place.file : std::string(file),
                           number_in<uint32_t>(before(where, " ")).value_or(0)});
    } else if (trim(line).starts_with("argument types are") && error.place.column == 0) {
      error.text.append("; ").append(trim(line));
    }
  }
  return errors;
}

// GCC gives the context before an error, once for several. Clang gives it after, in notes.
std::vector<LogError> parse_gnu(std::string_view log) {
  std::vector<LogError> errors;
  std::vector<Place> context;
  bool in_error = false;
  const std::vector<std::string_view> lines = split(log, "\n");
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    const bool is_source = i + 1 < lines.size() && is_caret_line(lines[i + 1]);
    if (is_source) continue;
    const std::optional<Heading> heading = read_heading(line);
    if (!heading) {
      if (line.starts_with(' ')) continue;
      if (contains_any(line, {": In ", ": At "})) context.clear();
      if (contains(line, ":   ")) extend(context, gnu_place(before(line, ":   ")));
    } else if (!heading->is_note) {
      in_error = heading->is_error;
      if (!in_error) continue;
      std::string_view text = before(before(heading->text, "; did you mean '"), " [-");
      if (heading->text.starts_with("static")) text = heading->text;
      errors.push_back({.place = gnu_place(heading->place),
                        .text = std::string(text),
                        .chain = context,
                        .heading = std::string(line)});
    } else if (in_error && heading->text.starts_with("in expansion of macro")) {
      errors.back().place = gnu_place(heading->place);
    } else if (in_error && heading->text.starts_with("in ") && heading->text.ends_with(" here")) {
      extend(errors.back().chain, gnu_place(heading->place));
    } else if (!heading->text.starts_with("in ") && !heading->text.starts_with("expanded from")) {
      // Any further context belongs to this note, such as a candidate that was tried.
      in_error = in_error && !heading->text.starts_with("candidate") &&
                 !contains_any(heading->text, {"declared", "previous", "to match"});
    }
  }
  return errors;
}

}  // namespace

std::vector<LogError> parse_log(std::string_view log, Dialect dialect) {
  std::vector<LogError> errors = dialect == Dialect::nvrtc ? parse_nvrtc(log) : parse_gnu(log);
  for (LogError& error : errors) classify(error);
  return errors;
}

}  // namespace cccl_c::jit
