// What Causes says about the errors that it keeps, in the same words for every compiler.
#include <fmt/format.h>

#include <algorithm>

#include "jit/diagnostics/causes.hpp"
#include "jit/diagnostics/wording.hpp"
#include "jit/source/dialect.hpp"
#include "jit/text.hpp"
#include "jit/toolchain/locate.hpp"

namespace cccl_c::jit {
namespace {

using Kind = LogError::Kind;

constexpr std::string_view kCommonNames =
    "float double int unsigned long short char bool void const auto struct return true false "
    "sizeof "
    "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t size_t __device__ __host__ "
    "__forceinline__ assert static_cast reinterpret_cast template typename constexpr extern throw "
    "sqrt sqrtf fabs fabsf fmin fminf fmax fmaxf min max abs exp expf log logf pow powf floor ceil "
    "isnan invalid_argument runtime_error logic_error domain_error out_of_range overflow_error";

bool wants_semicolon(const LogError& error) {
  return error.kind == Kind::syntax &&
         (error.name == ";" || contains_any(error.text, {"or ';' before", "initializer before"}));
}

constexpr const char* kWrapTheTemplate =
    "write the types out, or call the template from a plain function that takes the pointers";

// A parameter declared with `auto` makes one too.
bool is_template(const Outline& outline, Outline::Index name) {
  const Outline::Range head = outline.statement(name);
  return outline.find({head.begin, name}, "template") || outline.find({name, head.end}, "auto");
}

bool is_extern_c_template(const Outline& outline, Outline::Range statement) {
  const std::optional<Outline::Index> linkage = outline.find(statement, "extern");
  return linkage && outline[*linkage + 1] == "\"C\"" && outline.find(statement, "template");
}

bool is_toolkit_header(std::string_view name) {
  return name.starts_with("cuda_") ||
         is_one_of(before(before(name, "/"), "."),
                   {"cuda", "cub", "thrust", "nv", "crt", "cooperative_groups", "cuComplex", "mma",
                    "math_constants", "vector_functions", "vector_types"});
}

Diagnostic as_note(Diagnostic diagnostic) {
  diagnostic.severity = CCCL_SEVERITY_NOTE;
  return diagnostic;
}

}  // namespace

bool is_in_toolkit(const Source& source, std::string_view file) {
  return std::ranges::any_of(source.path.toolkit,
                             [&](const std::string& folder) { return file.starts_with(folder); });
}

Cause missing_include(const Source& source, const LogError& error, Diagnostic where) {
  const Strings folders = source.path.all();
  where.message =
      fmt::format("cannot find the header \"{}\"; searched: {}", error.name,
                  folders.empty() ? "no folders" : fmt::to_string(fmt::join(folders, ", ")));
  Cause cause{std::move(where), {}, "add the header's folder to extra_include_dirs"};
  for (const std::string& folder : source.flags.include_dirs) {
    if (stamp_of(folder).kind == Stamp::Kind::folder) continue;
    cause.notes.push_back(
        as_note({.message = fmt::format("{} is not a folder that exists", folder)}));
  }
  if (error.name == "cuda/std/numbers") {
    cause.hint = "only the headers of CUDA 13 have it: install those, or use M_PI and the like";
  } else if (is_toolkit_header(error.name)) {
    cause.hint = "if the name is right, the toolkit's headers are missing or too old: " +
                 how_to_install_headers();
  } else if (is_in_toolkit(source, cause.error.file)) {
    cause.hint =
        "this header of the toolkit is not meant for NVRTC: upgrade the headers if they are older "
        "than CUDA 12.6, or else include a narrower one, such as <cub/warp/warp_reduce.cuh>";
  } else if (!source.recipe.on_host() && !contains(error.name, ".") && !contains(error.name, "/")) {
    cause.hint =
        "the GPU has only part of the standard library; look for a header in <cuda/std/...>";
  }
  return cause;
}

Cause Causes::describe(const Located& located) const {
  const Outline& outline = *located.outline;
  const LogError& error = located.error;
  const Outline::Range statement = outline.statement(located.at);
  Cause cause{outline.diagnostic(error.place.line, error.place.column, error.text)};
  const auto say = [&](Index at, std::string message) {
    cause.error = outline.diagnostic(at, std::move(message));
  };
  const std::optional<Index> thrown = outline.find(statement, "throw");
  const bool has_text_as_string =
      thrown && (error.name == kNoString || error.name == "string" || error.name == "to_string");

  if (error.kind == Kind::missing_include) return missing_include(source_, error, cause.error);
  if (error.name == kNoTry) {
    say(located.at, "try and catch are not supported: a throw ends the run, and cannot be caught");
    cause.hint = "test for the condition with if, or let the throw reach the caller";
  } else if (thrown && outline[*thrown + 1] == ";") {
    say(*thrown, "\"throw;\" is not supported: nothing is ever caught, so nothing can be rethrown");
    cause.hint = "throw an exception, such as std::runtime_error(\"what went wrong\")";
  } else if (has_text_as_string) {
    say(*thrown, "the message of a throw cannot be a std::string");
    cause.hint =
        "use a literal, with up to two numbers: throw cccl::error(\"{} exceeds {}\", x, limit)";
  } else if (is_extern_c_template(outline, statement)) {
    say(located.at, "a function that is extern \"C\" must not be a template");
    cause.hint = kWrapTheTemplate;
  } else if (error.kind == Kind::undefined_name) {
    say(outline[located.at] == error.name
            ? located.at
            : outline.find(statement, error.name).value_or(located.at),
        fmt::format("identifier \"{}\" is undefined{}", error.name, suggestion_for(located)));
  } else if (error.kind == Kind::undefined_member) {
    cause.error.message += suggestion_for(located);
  } else if (error.kind == Kind::missing_return) {
    const Outline::Function* function = outline.function_around(located.at);
    say(located.at, function == nullptr
                        ? "missing return statement"
                        : fmt::format("missing return statement at the end of \"{}\"",
                                      outline[function->name].text));
  } else if (wants_semicolon(error)) {
    // Compilers notice at the next token, which may be lines further on.
    const Token& next = outline[located.at];
    const Token& last = outline[located.at - 1];
    if (last && last.line != next.line && error.place.column <= next.column) {
      cause.error =
          outline.diagnostic(last.line, last.column + last.text.size(), "expected a \";\"");
    }
  }
  cause.notes = callers_of(located);
  return cause;
}

std::string Causes::suggestion_for(const Located& located) const {
  std::vector<std::string_view> candidates;
  for (const Outline& outline : outlines_) {
    for (Index i = 0; i < outline.size() && outline.size() < 100'000; ++i) {
      if (outline[i].text.size() > 2 && outline.is_declared(i))
        candidates.push_back(outline[i].text);
    }
  }
  for (const std::string_view name : split(kCommonNames, " ")) candidates.push_back(name);
  return did_you_mean(located.error.name, candidates);
}

// The compiler names those of a template. For a plain helper, the first use of each will do.
std::vector<Diagnostic> Causes::callers_of(const Located& located) const {
  std::vector<Diagnostic> notes;
  const Outline* outline = located.outline;
  Index at = located.at;
  for (const Place& place : located.error.chain) {
    const Outline::Function* inner = outline->function_around(at);
    const std::string_view name = inner != nullptr ? (*outline)[inner->name].text : "";
    outline = outline_of(place.file);
    at = outline->token_at(place.line, place.column);
    // NVRTC gives no column here, and GCC that of the parenthesis.
    at = outline->find(outline->line_of(at), name).value_or(at);
    notes.push_back(as_note(outline->diagnostic(at, "instantiated from here")));
  }

  const std::vector<const Function*> entries = source_.recipe.spec.functions();
  std::set<std::string_view> seen;
  for (const Function* entry : entries) seen.insert(entry->name);
  const auto move_to_caller = [&](std::string_view name) {
    for (const Outline& other : outlines_) {
      for (const Outline::Function& caller : other.functions()) {
        const std::optional<Index> use = other.find(caller.body, name);
        if (!use || other[caller.name] == name || other[*use + 1] != "(") continue;
        outline = &other;
        at = *use;
        return true;
      }
    }
    return false;
  };
  constexpr size_t kMostCallers = 8;
  while (const Outline::Function* function = outline->function_around(at)) {
    const std::string_view name = (*outline)[function->name].text;
    if (notes.size() >= kMostCallers || !seen.insert(name).second || !move_to_caller(name)) break;
    notes.push_back(
        as_note(outline->diagnostic(at, fmt::format("\"{}\" is called from here", name))));
  }
  return notes;
}

// Our call of the function did not compile.
void Causes::judge_call(const Function& function) {
  if (unbalanced_ != nullptr || !garbled_lines_.empty() || undefined_.contains(function.name))
    return;
  const std::string wanted = signature_of(function);
  std::vector<std::string_view> others;
  const Outline* first_outline = nullptr;
  for (const Outline& outline : outlines_) {
    for (const Outline::Function& found : outline.functions()) {
      if (outline[found.name] != function.name) {
        others.push_back(outline[found.name].text);
        continue;
      }
      if (has_error_in(outline, outline.statement(found.name))) return;
      if (found.is_global && is_template(outline, found.name)) {
        const std::string message = fmt::format("{} must not be a template", function.label());
        kept_.push_back({outline.diagnostic(found.name, message), {}, kWrapTheTemplate});
        return;
      }
      kept_.push_back({outline.diagnostic(
          found.name,
          found.is_global
              ? fmt::format("{} has the wrong signature; it must be {}", function.label(), wanted)
              : fmt::format("{} must be defined outside any namespace or class",
                            function.label()))});
      if (found.is_global) {
        kept_.back().hint = signature_hint(function);
      }
      return;
    }
    const bool is_its_piece = outline.file().argument.starts_with(function.argument + ".code");
    if (is_its_piece || (first_outline == nullptr && !outline.file().argument.empty())) {
      first_outline = &outline;
    }
  }
  // A syntax error may have hidden it from us as well.
  if (source_.names.contains(function.name) && !kept_.empty()) return;

  const std::string suggestion = did_you_mean(function.name, others);
  Diagnostic error{.message =
                       fmt::format("the source defines no function \"{}\", as {}.name asks{}",
                                   function.name, function.argument, suggestion)};
  if (suggestion.empty() && !others.empty()) {
    others.resize(std::min<size_t>(others.size(), 8));
    error.message += fmt::format("; it defines \"{}\"", fmt::join(others, "\", \""));
  }
  const std::string_view meant = trim(after(suggestion, "\""), "\"?");
  if (first_outline != nullptr) {
    error.file = first_outline->file().name;
    for (const Outline::Function& found : first_outline->functions()) {
      const bool is_last = &found == &first_outline->functions().back();
      if ((*first_outline)[found.name] != meant && !is_last) continue;
      error = first_outline->diagnostic(found.name, error.message);
      break;
    }
  }
  kept_.push_back({std::move(error), {}, fmt::format("correct the name, or define {}", wanted)});
}

}  // namespace cccl_c::jit
