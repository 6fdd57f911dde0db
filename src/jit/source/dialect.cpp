#include "jit/source/dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "jit/embedded.hpp"
#include "jit/source/lexer.hpp"
#include "jit/source/standard_names.hpp"
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

// Has no include guard, so that it follows NDEBUG each time.
constexpr std::string_view kAssert = R"(#undef assert
#undef __cccl_never
#ifdef NDEBUG
#define assert(...) ((void)0)
#define __cccl_never(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __cccl_assertion(#__VA_ARGS__, __FILE__, __LINE__))
#define __cccl_never(...) __cccl_assertion(#__VA_ARGS__, __FILE__, __LINE__)
#endif
)";

// Libraries call this part of the system's <assert.h> directly.
constexpr std::string_view kGlibc =
    "extern \"C\" __attribute__((noreturn)) void __assert_fail(const char*, const char*, unsigned,"
    " const char*) noexcept;\n";

// The prelude already holds what operators use of these.
constexpr std::array kPreludeHeaders{
    "cassert", "assert.h", "cstdint",        "stdint.h", "cstddef",   "stddef.h",  "cmath",
    "math.h",  "climits",  "limits.h",       "cfloat",   "float.h",   "cstdlib",   "stdlib.h",
    "cstring", "string.h", "cstdio",         "stdio.h",  "stdbool.h", "stdexcept", "exception",
    "new",     "string",   "cuda_runtime.h", "cuda.h"};

// On the GPU these are libcu++'s.
constexpr std::array kForwardedHeaders{
    "array",       "bit",     "complex",  "concepts", "functional", "limits",
    "numbers",     "numeric", "optional", "span",     "tuple",      "utility",
    "type_traits", "variant", "bitset",   "iterator", "ratio",      "chrono"};

constexpr std::string_view kOwnAlgorithm = R"(#pragma once
namespace std {
template <class> class initializer_list;
template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> constexpr const T& clamp(const T& x, const T& low, const T& high) {
  return x < low ? low : high < x ? high : x;
}
template <class T, class Less> constexpr const T& min(const T& a, const T& b, Less less) {
  return less(b, a) ? b : a;
}
template <class T, class Less> constexpr const T& max(const T& a, const T& b, Less less) {
  return less(a, b) ? b : a;
}
template <class T, class Less>
constexpr const T& clamp(const T& x, const T& low, const T& high, Less less) {
  return less(x, low) ? low : less(high, x) ? high : x;
}
template <class T, class... Less> constexpr T min(initializer_list<T> all, Less... less) {
  const T* best = all.begin();
  for (const T* x = best + 1; x != all.end(); ++x) best = &std::min(*best, *x, less...);
  return *best;
}
template <class T, class... Less> constexpr T max(initializer_list<T> all, Less... less) {
  const T* best = all.begin();
  for (const T* x = best + 1; x != all.end(); ++x) best = &std::max(*best, *x, less...);
  return *best;
}
}
)";

// The prelude's std::abs and the like hide libcu++'s. A pack loses to those where both are seen.
std::string complex_functions() {
  std::string text = R"(
template <class> constexpr bool __cccl_is_complex = false;
template <class T> constexpr bool __cccl_is_complex<cuda::std::complex<T>> = true;
)";
  for (const char* name : {"abs", "acos", "acosh", "asin", "asinh", "atan", "atanh", "cos", "cosh",
                           "exp", "log", "log10", "pow", "sin", "sinh", "sqrt", "tan", "tanh"}) {
    text += fmt::format(
        "namespace std {{ template <class... T> requires(__cccl_is_complex<T> || ...)"
        " auto {0}(const T&... x) {{ return cuda::std::{0}(x...); }} }}\n",
        name);
  }
  return text;
}

// Where libcu++ would throw but cannot, it calls this header's terminate(), which traps or exits.
// The name of the calling function tells what the exception would have been.
constexpr std::string_view kTerminateHeader = "cuda/std/__exception/terminate.h";
constexpr std::string_view kTerminate = R"(#pragma once
#include <cuda/std/cstdlib>
#define terminate __cccl_unused_terminate
#include <cuda/std/__exception/./terminate.h>
#undef terminate
namespace cuda::std {
[[noreturn]] inline void terminate(const char* caller = __builtin_FUNCTION()) noexcept {
  ::cccl_rt::fail_without_place(::cccl_rt::Fault::library, caller);
}
}
)";

bool is_in(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// The host's libraries throw and catch for real, so they are read without our macros.
std::string shielded(std::string_view name) {
  std::string text = "#pragma GCC system_header\n";
  constexpr std::array kMacros{"throw", "try", "catch", "__noinline__"};
  for (const char* macro : kMacros)
    text += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
  text += fmt::format("#include_next <{}>\n", name);
  for (const char* macro : kMacros) text += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  return text;
}

// (false), (0 && "text") or (!"text")
bool is_plainly_false(Lexer lexer) {
  const auto next_is_text = [&] { return lexer.next().kind == Token::Kind::literal; };
  if (lexer.next() != "(") return false;
  const Token first = lexer.next();
  if (first == "!") return next_is_text() && lexer.next() == ")";
  if (first != "false" && first != "0") return false;
  if (lexer.peek() == "&" && !(lexer.next() == "&" && lexer.next() == "&" && next_is_text())) {
    return false;
  }
  return lexer.next() == ")";
}

bool is_half_header(std::string_view name) {
  return name == "cuda_fp16.h" || name == "cuda_bf16.h";
}

bool uses_span(const Source& source) {
  return source.includes.computed ||
         (source.names.contains("cccl") && source.names.contains("span"));
}

bool has_division_sign(std::string_view text) {
  for (Lexer lexer(text); const Token token = lexer.next();) {
    if (token == "/" || token == "%") return true;
  }
  return false;
}

// Leaves out the Python package's own code: its headers, and what follows one of our names on a
// line.
template <class Test>
bool any_written_token(const Source& source, Test test) {
  for (const auto* files : {&source.pieces, &source.headers}) {
    for (const SourceFile& file : *files) {
      if (contains(file.text, "namespace cccl_py")) continue;
      uint32_t generated_line = 0;
      for (Lexer lexer(file.text); const Token token = lexer.next();) {
        if (token.text.starts_with("cccl_")) generated_line = token.line;
        if (token.line != generated_line && test(token)) return true;
      }
    }
  }
  return false;
}

}  // namespace

std::string dialect_prelude(const Source& source) {
  const bool on_host = source.recipe.on_host();
  std::string text = library_declarations(source) +
                     embedded_source({"jit/runtime/calls.cuh", "jit/runtime/throws.cuh"});
  if (uses_span(source)) text += embedded_source({"jit/runtime/span.cuh"});
  if (on_host && might_divide(source))
    text += embedded_source({"jit/runtime/host_division_x86.cuh"});
  if (on_host) text += "#undef __noinline__\n#define __noinline__ __attribute__((noinline))\n";
  // Site's operator= does not return. The host's `throw` only gives the expression its type.
  return text + fmt::format(
                    "using __cccl_site = cccl_rt::Site;\n"
                    "template <class T> using __cccl_as = cccl_rt::As<T>;\n"
                    "using cccl_rt::__cccl_assertion;\n"
                    "#define throw {}__cccl_site{{__FILE__, __LINE__}} =\n"
                    "#define try if ({})\n"
                    "#define catch(...) else if (false)\n"
                    "#line 1 \"<flags>\"\n{}{}",
                    on_host ? "throw " : "", kNoTry, source.flags.directives, kAssert);
}

std::vector<Header> dialect_headers(const Source& source) {
  const std::string asserts = fmt::format("{}{}", kAssert, source.recipe.on_host() ? kGlibc : "");
  std::vector<Header> headers{{"cassert", asserts}, {"assert.h", asserts}};
  if (!source.recipe.on_host()) headers.push_back({"algorithm", std::string(kOwnAlgorithm)});
  if (includes_libraries(source.includes)) {
    headers.push_back({std::string(kTerminateHeader), std::string(kTerminate)});
  }
  for (const std::string& name : source.includes.foreign) {
    if (name == kTerminateHeader || name == "cassert" || name == "assert.h") continue;
    const auto add = [&](std::string text) { headers.push_back({name, std::move(text)}); };
    const bool has_toolkit = source.includes.uses_toolkit;
    if (!source.recipe.on_host()) {
      if (is_in(kPreludeHeaders, name)) add("");
      if (is_in(kForwardedHeaders, name)) {
        add(
            fmt::format("#pragma once\n#include <cuda/std/{}>\nnamespace std {{ using namespace "
                        "cuda::std; }}\n{}",
                        name, name == "complex" ? complex_functions() : ""));
      }
    } else if (is_half_header(name) && !has_toolkit) {
      add(embedded_source({"jit/runtime/host_half.cuh"}));
    } else if (name == "cuda_runtime.h" || name == "cuda.h") {
      add("");
    } else if (source.includes.present.contains(name) ||
               (!contains(name, ".") && !source.includes.asked.contains(name))) {
      // The scan does not know the folders of the C++ library, whose headers have no extension.
      add(shielded(name));
    }
  }
  // Copies of those that a compiler cannot read as they were saved.
  for (const std::string& path : source.includes.marked) {
    if (path.find_first_of("\"\\\n") != std::string::npos) continue;
    headers.push_back({source.includes.spellings.at(path),
                       fmt::format("#line 1 \"{}\"\n{}\n", path, source.includes.own.at(path))});
  }
  return headers;
}

std::string symbol_of(const Source& source, const Function& function) {
  const std::string& name = function.name;
  const bool clashes = is_math_name(name) || is_one_of(name, {"min", "max", "umin", "umax", "div",
                                                              "select", "random", "norm", "gamma"});
  const auto declares = [&](const SourceFile& piece) {
    for (Lexer lexer(piece.text); const Token token = lexer.next();) {
      if (token == "void" && lexer.peek() == name) return true;
    }
    return false;
  };
  return clashes && function.code_type == CCCL_OP_CPP_SOURCE &&
                 std::ranges::any_of(source.pieces, declares)
             ? "__cccl_" + name
             : name;
}

std::string lower(const Source& source, std::string_view text) {
  std::map<std::string_view, std::string> symbols;
  for (const Function* function : source.recipe.spec.functions())
    symbols[function->name] = symbol_of(source, *function);

  std::string lowered;
  const auto* copied = text.begin();
  const auto replace = [&](const Token& first, const Token& last, std::string_view with) {
    lowered.append(copied, first.text.begin()).append(with);
    copied = last.text.end();
  };
  bool in_throw = false;
  for (Lexer lexer(text); const Token token = lexer.next();) {
    if (token == "throw") {
      Lexer ahead = lexer;
      const bool opens = ahead.next() == "(";
      const Token close = ahead.next();
      in_throw = !(opens && close == ")" && close.line == token.line);
      if (!in_throw) replace(token, close, "noexcept");
      in_throw = in_throw && !token.in_directive;
    } else if (token == "assert" && is_plainly_false(lexer)) {
      // NVRTC does not see that this cannot return, and would ask for a return after it.
      replace(token, token, "__cccl_never");
    } else if (token == "void") {
      const Token name = lexer.peek();
      const auto symbol = symbols.find(name.text);
      if (symbol != symbols.end() && name != symbol->second) replace(name, name, symbol->second);
    } else if (token == ";") {
      in_throw = false;
    } else if (in_throw && token == "std") {
      // The CPU could build the string, but the source would then fail only on the GPU.
      Lexer ahead = lexer;
      if (ahead.next() != ":" || ahead.next() != ":") continue;
      const Token name = ahead.next();
      if (name == "string" || name == "to_string" || name == "format")
        replace(name, name, kNoString);
    }
  }
  return lowered.append(copied, text.end());
}

bool has_stand_in(std::string_view header) {
  return is_in(kPreludeHeaders, header) || header == "algorithm";
}

bool includes_libraries(const Includes& includes) {
  return includes.computed || !std::ranges::all_of(includes.foreign, has_stand_in);
}

bool might_throw(const Source& source) {
  return includes_libraries(source.includes) || uses_span(source) ||
         source.mentions_any({"throw", "assert", "__assertfail", "new", "abort", "terminate"});
}

bool might_divide(const Source& source) {
  return includes_libraries(source.includes) ||
         source.mentions_any({"div", "ldiv", "lldiv", "imaxdiv"}) ||
         has_division_sign(source.flags.directives) ||
         std::ranges::any_of(source.pieces, has_division_sign, &SourceFile::text) ||
         std::ranges::any_of(source.headers, has_division_sign, &SourceFile::text);
}

bool is_long(const Source& source) {
  constexpr size_t kMostTokens = 1000;
  size_t tokens = 0;
  return any_written_token(source, [&](const Token&) { return ++tokens > kMostTokens; });
}

// Loops such as `for (...; i < 4; ...)` do not count, unless they could nest to many iterations.
bool might_be_slow(const Source& source) {
  constexpr uint64_t kMostIterations = 1024;
  uint64_t iterations = 1;
  int open_loops = 0;
  int semicolons = 0;  // since the latest `for`
  std::array<std::string_view, 2> before;
  const auto is_slow = [&](const Token& token) {
    const auto [sign, bound] = std::exchange(before, {before[1], token.text});
    if (token == "for") ++open_loops;
    semicolons = token == "for" ? 0 : semicolons + (token == ";" ? 1 : 0);
    if (const auto count = number_in<uint16_t>(bound);
        open_loops != 0 && token == ";" && semicolons == 2 && sign == "<" && count) {
      --open_loops;
      iterations *= std::max<uint64_t>(*count, 1);
    }
    return iterations > kMostIterations ||
           is_one_of(token.text, {"while", "goto", "sleep", "usleep", "nanosleep"});
  };
  return includes_libraries(source.includes) || any_written_token(source, is_slow) ||
         open_loops != 0;
}

}  // namespace cccl_c::jit
