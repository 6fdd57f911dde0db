#include "jit/source/dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "jit/embedded.hpp"
#include "jit/source/lexer.hpp"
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

// The prelude already holds what operators use of these.
constexpr std::array kPreludeHeaders{
    "cassert", "assert.h", "cstdint",        "stdint.h", "cstddef",   "stddef.h",  "cmath",
    "math.h",  "climits",  "limits.h",       "cfloat",   "float.h",   "cstdlib",   "stdlib.h",
    "cstring", "string.h", "cstdio",         "stdio.h",  "stdbool.h", "stdexcept", "exception",
    "new",     "string",   "cuda_runtime.h", "cuda.h"};

// On the GPU these are libcu++'s.
constexpr std::array kForwardedHeaders{"array",  "bit",     "complex",    "concepts", "functional",
                                       "limits", "numbers", "numeric",    "optional", "span",
                                       "tuple",  "utility", "type_traits"};

constexpr std::string_view kAlgorithm = R"(#pragma once
namespace std {
template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> constexpr const T& clamp(const T& x, const T& low, const T& high) {
  return x < low ? low : high < x ? high : x;
}
}
)";

bool is_in(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// Source written for NVRTC often declares these itself, and not always as <stdint.h> does.
std::string integer_types(const Source& source) {
  // As libcu++ and the host's <stdint.h> have it.
  const char* wide = source.recipe.on_host() ? "long" : "long long";
  const std::array<std::pair<const char*, const char*>, 5> types{{{"int8_t", "char"},
                                                                  {"int16_t", "short"},
                                                                  {"int32_t", "int"},
                                                                  {"int64_t", wide},
                                                                  {"intptr_t", wide}}};
  std::string all;
  std::string global;
  for (const auto& [bare, type] : types) {
    for (const std::string_view prefix : {"", "u"}) {
      const std::string name = fmt::format("{}{}", prefix, bare);
      const std::string line =
          fmt::format("using {} = {}signed {};\n", name, prefix.empty() ? "" : "un", type);
      all += line;
      if (!source.type_aliases.contains(name)) global += line;
    }
  }
  return fmt::format("namespace std {{\n{}}}\n{}", all, global);
}

bool is_math_name(std::string_view name) {
  constexpr std::string_view kNames =
      " abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10"
      " exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb isfinite isinf isnan labs"
      " ldexp lgamma llabs llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint"
      " nextafter pow remainder remquo rint round scalbn signbit sin sincos sinh sqrt tan tanh"
      " tgamma trunc INFINITY NAN HUGE_VAL HUGE_VALF ";
  const auto is_listed = [&](std::string_view bare) {
    return contains(kNames, fmt::format(" {} ", bare));
  };
  return name.starts_with("M_") || is_listed(name) ||
         (name.ends_with('f') && is_listed(name.substr(0, name.size() - 1)));
}

// The host's standard headers are slow to compile, so each comes only when it is named.
std::string host_declarations(const Source& source) {
  const bool unknown = source.includes.computed;
  std::string text =
      source.includes.uses_toolkit && includes_libraries(source.includes)
          ? "#if __has_include(<vector_functions.h>)\n#define CCCL_RT_TOOLKIT_VECTORS\n#endif\n"
          : "";
  if (unknown || std::ranges::any_of(source.names, is_math_name))
    text += "#include <math.h>\n#include <stdlib.h>\n";
  if (unknown ||
      source.mentions_any({"exception", "bad_alloc", "logic_error", "invalid_argument",
                           "domain_error", "length_error", "out_of_range", "runtime_error",
                           "range_error", "overflow_error", "underflow_error"})) {
    text += "#include <new>\n#include <stdexcept>\n";
  }
  if (!source.type_aliases.contains("int64_t") && !source.type_aliases.contains("uint64_t") &&
      !source.type_aliases.contains("int8_t")) {
    text += "#include <stdint.h>\n";
  }
  return text + embedded_source({"jit/runtime/host_cuda.cuh"}) +
         "namespace std { using ::memcpy, ::memset, ::ptrdiff_t, ::size_t; }\n";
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

}  // namespace

std::string dialect_prelude(const Source& source) {
  const bool on_host = source.recipe.on_host();
  std::string text =
      on_host ? host_declarations(source)
              : embedded_source({"jit/runtime/gpu_std.cuh", "jit/runtime/constants.cuh"});
  text += integer_types(source);
  text += embedded_source({"jit/runtime/calls.cuh", "jit/runtime/throws.cuh"});
  if (on_host) text += "#undef __noinline__\n#define __noinline__ __attribute__((noinline))\n";
  return text + fmt::format(
                    "using __cccl_site = cccl_rt::Site;\n"
                    "using cccl_rt::__cccl_assertion;\n"
                    "#define throw __cccl_site{{__FILE__, __LINE__}} =\n"
                    "#define try if ({})\n"
                    "#define catch(...) else if (false)\n"
                    "#line 1 \"<flags>\"\n{}{}",
                    kNoTry, source.flags.directives, kAssert);
}

std::vector<Header> dialect_headers(const Source& source) {
  std::vector<Header> headers{{"cassert", std::string(kAssert)},
                              {"assert.h", std::string(kAssert)}};
  for (const std::string& name : source.includes.foreign) {
    if (name == "cassert" || name == "assert.h") continue;
    const auto add = [&](std::string text) { headers.push_back({name, std::move(text)}); };
    const bool has_toolkit = source.includes.uses_toolkit;
    if (!source.recipe.on_host()) {
      if (is_in(kPreludeHeaders, name)) add("");
      if (name == "algorithm") add(std::string(kAlgorithm));
      if (is_in(kForwardedHeaders, name)) {
        add(fmt::format("#include <cuda/std/{}>\nnamespace std {{ using namespace cuda::std; }}\n",
                        name));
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

bool includes_libraries(const Includes& includes) {
  return includes.computed || std::ranges::any_of(includes.foreign, [](const std::string& name) {
           return !is_in(kPreludeHeaders, name) && name != "algorithm";
         });
}

bool might_throw(const Source& source) {
  return includes_libraries(source.includes) ||
         source.mentions_any({"throw", "assert", "__assertfail"});
}

}  // namespace cccl_c::jit
