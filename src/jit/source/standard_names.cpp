#include "jit/source/standard_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "jit/embedded.hpp"
#include "jit/source/dialect.hpp"
#include "jit/source/lexer.hpp"
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

// Each also has a form for float that ends in "f".
constexpr std::string_view kFloatFunctions =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2"
    " expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log"
    " log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo rint"
    " round scalbn sin sincos sinh sqrt tan tanh tgamma trunc ";
constexpr std::string_view kFloatTests = " isfinite isinf isnan signbit ";
constexpr std::string_view kOtherMath =
    " abs labs llabs isnormal fpclassify isinff isnanf INFINITY NAN HUGE_VAL HUGE_VALF ";

bool is_listed(std::string_view list, std::string_view name) {
  return name.size() < 16 && contains(list, fmt::format(" {} ", name));
}

bool is_float_form(std::string_view name) {
  return name.ends_with('f') && is_listed(kFloatFunctions, name.substr(0, name.size() - 1));
}

// What a name needs on each target. It comes only if the source uses it and does not declare it,
// which keeps builds quick, and leaves the name to callers who have their own.
struct Supplement {
  enum Use : uint8_t { named, called, qualified };
  Use use;
  std::string_view name;
  std::string_view gpu;
  std::string_view host;
};

constexpr std::string_view kAlgorithm = "#include <algorithm>";
// Holds swap, and min and max of two values, and compiles in a fraction of the time.
constexpr std::string_view kAlgorithmBase =
    "#if __has_include(<bits/stl_algobase.h>)\n#include <bits/stl_algobase.h>\n"
    "#else\n#include <algorithm>\n#endif";
constexpr std::string_view kStdlib = "#include <stdlib.h>";
constexpr std::string_view kString = "#include <cstring>\n#include <string.h>";

// Functions are templates, so that a caller's own of the same name wins.
constexpr auto kSupplements = std::to_array<Supplement>({
    {Supplement::qualified, "min", kAlgorithm, kAlgorithmBase},
    {Supplement::qualified, "max", kAlgorithm, kAlgorithmBase},
    {Supplement::qualified, "clamp", kAlgorithm, kAlgorithm},
    {Supplement::qualified, "swap",
     "namespace std { template <class T> constexpr void swap(T& a, T& b) {"
     " T old = static_cast<T&&>(a); a = static_cast<T&&>(b); b = static_cast<T&&>(old); } }",
     kAlgorithmBase},
    {Supplement::qualified, "terminate",
     "namespace std { [[noreturn]] inline void terminate() { cccl_rt::abort_thread(); } }",
     "#include <exception>"},
    {Supplement::called, "abort",
     "template <class = void> [[noreturn]] void abort() { cccl_rt::abort_thread(); }\n"
     "namespace std { using ::abort; }",
     kStdlib},
    {Supplement::called, "__trap", "", "[[noreturn]] inline void __trap() { __builtin_abort(); }"},
    {Supplement::called, "__builtin_trap", "#define __builtin_trap __trap",
     "#define __builtin_trap __builtin_abort"},
    {Supplement::called, "printf", "namespace std { using ::printf; }",
     "#include <stdio.h>\nnamespace std { using ::printf; }"},
    {Supplement::called, "malloc", "namespace std { using ::malloc, ::free; }", kStdlib},
    {Supplement::called, "memcmp",
     "template <class = void> int memcmp(const void* a, const void* b, size_t size) {"
     " for (size_t i = 0; i < size; ++i) {"
     " if (int d = ((const unsigned char*)a)[i] - ((const unsigned char*)b)[i]) return d; }"
     " return 0; }\nnamespace std { using ::memcmp; }",
     kString},
    {Supplement::called, "strcmp",
     "template <class = void> int strcmp(const char* a, const char* b) {"
     " while (*a && *a == *b) ++a, ++b; return (unsigned char)*a - (unsigned char)*b; }\n"
     "namespace std { using ::strcmp; }",
     kString},
    {Supplement::called, "strlen",
     "template <class = void> size_t strlen(const char* text) {"
     " size_t size = 0; while (text[size]) ++size; return size; }\n"
     "namespace std { using ::strlen; }",
     kString},
    {Supplement::called, "isnormal",
     "template <class... T> bool isnormal(T... x) { return ((isfinite(x + 0.0) && fabs(x + 0.0) >="
     " (cccl_rt::same<T, float> ? FLT_MIN : DBL_MIN)) && ...); }\n"
     "namespace std { using ::isnormal; }"},
    {Supplement::called, "offsetof", "#define offsetof(T, member) ((size_t)&((T*)0)->member)"},
    {Supplement::named, "M_PI_4", "#define M_PI_4 0.7853981633974483"},
    {Supplement::named, "M_1_PI", "#define M_1_PI 0.3183098861837907"},
    {Supplement::named, "M_2_PI", "#define M_2_PI 0.6366197723675814"},
    {Supplement::named, "M_2_SQRTPI", "#define M_2_SQRTPI 1.1283791670955126"},
    {Supplement::named, "M_LOG2E", "#define M_LOG2E 1.4426950408889634"},
    {Supplement::named, "M_LOG10E", "#define M_LOG10E 0.4342944819032518"},
});

// Standard exceptions that take no message, with the text of GCC's library.
struct PlainException {
  std::string_view name;
  std::string_view base;
  std::string_view header;
  std::string_view text;
};

constexpr auto kPlainExceptions = std::to_array<PlainException>({
    {"bad_array_new_length", "bad_alloc", "new", "std::bad_array_new_length"},
    {"bad_cast", "exception", "typeinfo", "std::bad_cast"},
    {"bad_exception", "exception", "exception", "std::bad_exception"},
    {"bad_function_call", "exception", "functional", "bad_function_call"},
    {"bad_optional_access", "exception", "optional", "bad optional access"},
    {"bad_typeid", "exception", "typeinfo", "std::bad_typeid"},
    {"bad_variant_access", "exception", "variant", "bad variant access"},
});

constexpr std::string_view kPlainException = R"(
namespace std {{ struct {} : {} {{ const char* what() const noexcept override {{ return "{}"; }} }}; }}
)";

// The GPU's own operator new returns null.
constexpr std::string_view kNew = R"(
inline void* __cccl_allocated(void* memory) {
  if (!memory) cccl_rt::fail_without_place(cccl_rt::Fault::thrown, "std::bad_alloc");
  return memory;
}
void* operator new(size_t size) { return __cccl_allocated(malloc(size + (size == 0))); }
void* operator new[](size_t size) { return operator new(size); }
void* operator new(size_t size, std::align_val_t alignment) {
  return __cccl_allocated(__nv_aligned_device_malloc(size + (size == 0), size_t(alignment)));
}
void* operator new[](size_t size, std::align_val_t alignment) {
  return operator new(size, alignment);
}
)";

// C++ takes integers, and mixed types, as double. CUDA's overloads find such calls ambiguous.
constexpr std::string_view kPromotion = R"(
template <class... T>
requires(!__is_class(T) && ...) && (!requires(T... x) {{ {0}(x...); }}) &&
    requires(T... x) {{ {0}(cccl_rt::promote(x)...); }}
auto {0}(T... x) {{ return {0}(cccl_rt::promote(x)...); }}
namespace std {{ using ::{0}; }}
)";

// How the source uses its names, as far as neighbouring tokens show.
struct Uses {
  explicit Uses(const Source& source) {
    read(source.flags.directives);
    for (const auto* files : {&source.pieces, &source.headers}) {
      for (const SourceFile& file : *files) read(file.text);
    }
  }

  void read(std::string_view text) {
    std::array<Token, 4> last{};
    for (Lexer lexer(text); const Token token = lexer.next();) {
      if (token == "(") called.insert(last[0].text);
      if (last[0] == ":" && last[2] == "std") qualified.insert(token.text);
      if (token == "{" && last[0] == "(") passes_a_list = true;
      if (token == "{" && last[1] == "namespace") declared.insert(last[0].text);
      if (last[0] == "=" && token != "=") declared.insert(last[1].text);
      if (is_one_of(last[0].text, {"define", "operator", "void", "int", "size_t"})) {
        declared.insert(token.text);
      }
      last = {token, last[0], last[1], last[2]};
    }
  }

  std::set<std::string_view> called;
  std::set<std::string_view> qualified;  // after "std::"
  std::set<std::string_view> declared;
  bool passes_a_list = false;
};

std::string supplements(const Source& source) {
  const Uses uses(source);
  const bool on_host = source.recipe.on_host();
  // The caller, or on the GPU another library, may have put these into namespace std already.
  const bool owns_std =
      !uses.declared.contains("std") && (on_host || !includes_libraries(source.includes));
  std::string text;
  for (const auto& [use, name, gpu, host] : kSupplements) {
    const bool is_needed = use == Supplement::qualified
                               ? owns_std && uses.qualified.contains(name)
                               : !uses.declared.contains(name) &&
                                     (use == Supplement::named ? source.names.contains(name)
                                                               : uses.called.contains(name));
    const std::string_view cpu = host == kAlgorithmBase && uses.passes_a_list ? kAlgorithm : host;
    if (is_needed) text.append(on_host ? cpu : gpu).push_back('\n');
  }
  for (const auto& [name, base, header, what] : kPlainExceptions) {
    if (!uses.qualified.contains(name) || uses.declared.contains("std")) continue;
    text += on_host ? fmt::format("#include <{}>\n", header)
                    : fmt::format(kPlainException, name, base, what);
  }
  for (const std::string_view name : uses.called) {
    if (is_float_form(name)) {
      if (uses.qualified.contains(name))
        text += fmt::format("namespace std {{ using ::{}; }}\n", name);
    } else if (!on_host && (is_listed(kFloatFunctions, name) || is_listed(kFloatTests, name) ||
                            name == "rsqrt")) {
      text += fmt::format(kPromotion, name);
    }
  }
  if (!on_host && source.names.contains("new") && !uses.declared.contains("new")) text += kNew;
  return text;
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

}  // namespace

bool is_math_name(std::string_view name) {
  return name.starts_with("M_") || is_float_form(name) || is_listed(kFloatFunctions, name) ||
         is_listed(kFloatTests, name) || is_listed(kOtherMath, name);
}

std::string library_declarations(const Source& source) {
  const std::string basics =
      source.recipe.on_host()
          ? host_declarations(source)
          : embedded_source({"jit/runtime/gpu_std.cuh", "jit/runtime/constants.cuh"});
  return basics + integer_types(source) + supplements(source);
}

}  // namespace cccl_c::jit
