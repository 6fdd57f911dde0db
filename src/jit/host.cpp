#include <algorithm>

#include "jit/diagnostics/explain.hpp"
#include "jit/probe/throwers.hpp"
#include "jit/source/dialect.hpp"
#include "jit/source/rewrite.hpp"
#include "jit/source/unit.hpp"
#include "jit/targets.hpp"
#include "jit/toolchain/host_compiler.hpp"

namespace cccl_c::jit {
namespace {

void require_source_only(const Recipe& recipe) {
  const auto refuse = [](const std::string& argument, const char* what) {
    throw Error(CCCL_ERROR_UNSUPPORTED, "{} {}, which the CPU target cannot run", argument, what)
        .argument(argument)
        .hint("pass C++ source with the code type CCCL_OP_CPP_SOURCE, or build for a GPU");
  };
  for (const Piece& piece : recipe.pieces) {
    if (piece.type == CCCL_OP_LTOIR) refuse(piece.argument, "is LTO-IR");
  }
  for (const Function* function : recipe.spec.functions()) {
    if (is_linked(*function)) refuse(function->argument, "waits for LTO-IR");
  }
}

// Both GCC and Clang take all of these. None names this machine's CPU, since builds get shipped.
Strings options_for(const Source& source) {
  Strings options{
      "-std=c++20", "-O3", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno",
      // Signed overflow wraps around, as it does in practice on the GPU.
      "-fwrapv", "-fvisibility=hidden", "-fvisibility-inlines-hidden", "-Werror=return-type",
      "-Wno-narrowing", "-fdiagnostics-color=never", "-ftabstop=1"};
  if (might_divide(source)) {
    // -Wp hides these from the driver, which would link the sanitizer's library. Their handlers
    // are in jit/runtime/host_division.cuh.
    options.insert(options.end(), {"-Wp,-fsanitize=integer-divide-by-zero",
                                   "-Wp,-fno-sanitize-recover=integer-divide-by-zero",
                                   "-Wp,-fsanitize=signed-integer-overflow",
                                   "-Wp,-fsanitize-recover=signed-integer-overflow"});
  }
  for (const std::string& folder : source.path.own) options.push_back("-I" + folder);
  if (source.includes.uses_toolkit || source.includes.computed) {
    for (const std::string& folder : source.path.toolkit) {
      // Naming this one would move it ahead of the C++ library's own headers.
      if (folder != "/usr/include") options.insert(options.end(), {"-isystem", folder});
    }
  }
  options.insert(options.end(), source.flags.options.begin(), source.flags.options.end());
  return options;
}

Compiled compile_source(const Source& source, const Body& body) {
  const HostCompiler compiler;
  const auto compile = [&](const std::string& unit, HostCompiler::Output output) {
    Strings options = options_for(source);
    if (output == HostCompiler::Output::assembly) options.emplace_back("-O2");
    Outcome outcome = compiler.compile(unit, dialect_headers(source), output, options);
    if (!outcome.succeeded) throw explain_compilation(source, outcome, compiler.path());
    return std::move(outcome.output);
  };

  // Exceptions are caught whatever the probe finds. It serves to name the function that failed,
  // and to refuse one that always throws.
  Findings found;
  if (might_throw(source) || might_divide(source)) {
    const std::string assembly = compile(probe_unit(source), HostCompiler::Output::assembly);
    found = read_probe(source, Listing::from_assembly(assembly));
    found.large_functions.clear();
  }
  const std::string unit = kernel_unit(source, body(true), Checks::throws, found);
  return {CCCL_PAYLOAD_HOST_LIBRARY, compile(unit, HostCompiler::Output::shared_object),
          found.throwers};
}

}  // namespace

Compiled compile_for_host(const Recipe& recipe, const Body& body) {
  require_source_only(recipe);
  Source source(recipe);
  return with_throws_rewritten(source, [&] { return compile_source(source, body); });
}

}  // namespace cccl_c::jit
