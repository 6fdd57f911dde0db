#include "jit/diagnostics/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/diagnostics/causes.hpp"
#include "jit/diagnostics/linking.hpp"
#include "jit/diagnostics/wording.hpp"
#include "jit/source/unit.hpp"
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

constexpr size_t kMostShown = 100;

// The compiler speaks of an option before it reads any source, so such an error has no place.
std::optional<Error> refused_flag(const Source& source, std::span<const LogError> errors) {
  const Recipe& recipe = source.recipe;
  Problems problems;
  for (size_t i = 0; i < recipe.flags.size(); ++i) {
    const std::string& flag = recipe.flags[i];
    if (std::ranges::find(source.flags.options, flag) == source.flags.options.end()) continue;
    const std::string_view name = trim(before(flag, "="), "-");
    const auto error = std::ranges::find_if(errors, [&](const LogError& each) {
      return each.place.file.empty() && contains(each.text, name) &&
             !each.text.starts_with("linker command");
    });
    if (error == errors.end()) continue;
    problems.add(
        bad_flag(recipe, i, fmt::format("the compiler refuses: {}", error->text))
            .hint("remove or correct it; flags go to {}",
                  recipe.on_host() ? "the host compiler" : "NVRTC, which takes few of nvcc's"));
  }
  return problems.first();
}

std::string_view first_line(std::string_view log, std::span<const LogError> errors) {
  if (errors.empty()) return before(trim(log, " \n"), "\n");
  return errors.begin()->heading;
}

// Nothing in the log points at the caller's source.
Error not_the_source(const Source& source, const Outcome& outcome, std::string_view compiler,
                     std::span<const LogError> errors) {
  const std::string_view said = first_line(outcome.log, errors);
  if (contains_any(outcome.log, {"out of memory", "memory exhausted", "Killed signal"})) {
    return Error(CCCL_ERROR_OUT_OF_HOST_MEMORY, "{} ran out of memory: {}", compiler, said)
        .hint("free memory and retry");
  }
  const std::string argument = "config.extra_compile_flags";
  if (!source.flags.options.empty() && !outcome.log.empty()) {
    return Error(CCCL_ERROR_INVALID_ARGUMENT, "the compiler fails with {} \"{}\": {}", argument,
                 fmt::join(source.flags.options, " "), said)
        .argument(argument)
        .hint("build without these flags to find the one at fault");
  }
  if (contains(outcome.log, "ptxas")) {
    return Error(CCCL_ERROR_COMPILATION, "the code cannot be assembled for this GPU: {}", said)
        .hint("check any inline assembly, and the size of shared and constant variables");
  }
  if (source.recipe.on_host()) {
    return unusable(kHostCompiler, compiler,
                    said.empty() ? "it gave neither a result nor a message" : said);
  }
  return Error(CCCL_ERROR_INTERNAL, "the library's own kernels do not compile with {}: {}",
               compiler, said)
      .hint("report this, with the log");
}

// The function to which a file belongs, as far as that is plain.
const Function* owner_of(const Source& source, std::string_view file_name) {
  const std::vector<const Function*> functions = source.recipe.spec.functions();
  const SourceFile* file = source.file(file_name);
  for (const Function* function : functions) {
    if (file != nullptr && file->argument.starts_with(function->argument + '.')) return function;
  }
  return functions.size() == 1 ? functions.front() : nullptr;
}

Error in_the_source(const Source& source, const Causes& causes) {
  const std::span kept = causes.kept();
  Strings owners;
  Strings hints;
  std::string argument;
  const auto add_once = [](Strings& list, const std::string& text) {
    if (!text.empty() && std::ranges::find(list, text) == list.end()) list.push_back(text);
  };
  std::vector<Diagnostic> diagnostics;
  const size_t shown = std::min(kept.size(), kMostShown);
  for (const Cause& cause : kept.first(shown)) {
    const Function* owner = owner_of(source, cause.error.file);
    if (owner != nullptr && argument.empty()) argument = owner->argument;
    add_once(owners, owner != nullptr ? owner->label() : "the source");
    add_once(hints, cause.hint);
    diagnostics.push_back(cause.error);
    diagnostics.insert(diagnostics.end(), cause.notes.begin(), cause.notes.end());
  }
  if (hints.empty()) hints.emplace_back("correct the source and build again");
  return Error(CCCL_ERROR_COMPILATION, "{} {} {}", fmt::join(owners, " and "),
               owners.size() == 1 ? "has" : "have", counted(kept.size(), "error"))
      .argument(argument)
      .hint("{}", fmt::join(hints, "; "))
      .edit([&](ErrorDetails& details) {
        details.diagnostics = std::move(diagnostics);
        details.suppressed = causes.hidden() + kept.size() - shown;
      });
}

Error explain(const Source& source, const Outcome& outcome, std::string_view compiler) {
  std::vector<LogError> errors =
      parse_log(outcome.log, source.recipe.on_host() ? Dialect::gnu : Dialect::nvrtc);
  if (const std::optional<Error> error = refused_flag(source, errors)) return *error;
  if (const Strings names = unresolved_in(outcome.log); !names.empty()) {
    return undefined_functions(source, names);
  }
  // The kernels come first, so no mistake in the caller's source can break them.
  const bool blames_source = std::ranges::any_of(errors, [&](const LogError& error) {
    return error.heading.starts_with("At end of source") ||
           !is_one_of(error.place.file, {"", kKernelsFile, kPreludeFile}) || !error.chain.empty();
  });
  if (blames_source) {
    const Causes causes(source, errors);
    if (!causes.kept().empty()) return in_the_source(source, causes);
  }
  return not_the_source(source, outcome, compiler, errors);
}

}  // namespace

Error explain_compilation(const Source& source, const Outcome& outcome, std::string_view compiler) {
  return explain(source, outcome, compiler).log(outcome.log).edit([&](ErrorDetails& details) {
    details.native = outcome.native;
  });
}

}  // namespace cccl_c::jit
