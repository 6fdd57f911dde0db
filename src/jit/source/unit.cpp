#include "jit/source/unit.hpp"

#include <fmt/format.h>

#include "jit/embedded.hpp"
#include "jit/source/debug_text.hpp"
#include "jit/source/dialect.hpp"
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

// "__cccl_0, __cccl_1" for a count of 2, with `type` before each.
std::string parameters(int count, std::string_view type = "") {
  std::string list;
  for (int i = 0; i < count; ++i) list += fmt::format("{}{}__cccl_{}", i == 0 ? "" : ", ", type, i);
  return list;
}

// What the kernels may know of a function.
struct Traits {
  bool is_large = false;
  bool can_fail = false;
  bool is_slow = false;  // a tile of calls might keep a cancelled CPU run going for too long
};

std::string declare_call(size_t index, const Function& function, Traits traits,
                         const DebugText& debug) {
  const int arity = function.arity();
  // A function that stores an int, where a truth value is due, must not overwrite its neighbours.
  // Debug mode brings an Answer of its own.
  const std::string call = facts_of(function.role).gives_truth && debug.members.empty()
                               ? fmt::format(
                                     "Answer answer{{}}; __cccl_call{}({}, &answer); "
                                     "*static_cast<u8*>(__cccl_{}) = answer.is_true();",
                                     index, parameters(arity - 1), arity - 1)
                               : fmt::format("__cccl_call{}({});", index, parameters(arity));
  return fmt::format(
      "static CCCL_RT_INLINE void __cccl_call{0}({1});\n{5}"
      "namespace cccl_rt {{ struct User{0} {{ static constexpr bool is_large = {3}, can_fail = "
      "{4};\n"
      "{6}static CCCL_RT_INLINE void call({1}) {{ {2}{7} }} }}; }}\n",
      index, parameters(arity, "void* "), call, traits.is_large, traits.can_fail,
      debug.declarations, debug.members, traits.is_slow ? " count_call();" : "");
}

// The kernels keep track only of what a failure can need (device/place.cuh).
std::string declare_marks(const std::vector<const Function*>& functions,
                          std::span<const Traits> traits, bool is_debug) {
  bool elements = is_debug;
  bool ranges = false;
  for (size_t i = 0; i < functions.size(); ++i) {
    const Role role = functions[i]->role;
    (role == Role::fold || role == Role::comparator ? ranges : elements) |=
        is_debug || traits[i].can_fail;
  }
  return fmt::format(
      "namespace cccl_rt {{ constexpr bool kMarksElements = {}, kMarksRanges = {}, kDebug = {}; "
      "}}\n",
      elements, ranges, is_debug);
}

// One line, so that the line number of an error gives the function.
std::string define_call(size_t index, const Function& function, const Source& source) {
  const std::string typed = parameters(function.arity(), "void* ");
  if (function.is_host()) {
    return fmt::format(
        "static inline void __cccl_call{0}({1}) {{ void* __cccl_all[] = {{{2}}}; "
        "cccl_rt::call_host({0}, __cccl_all); }}\n",
        index, typed, parameters(function.arity()));
  }
  const bool is_declared = !is_linked(function) || source.void_functions.contains(function.name);
  const bool is_unary = function.role == Role::unary || function.role == Role::predicate;
  return fmt::format(
      "{}static inline void __cccl_call{}({}) {{ __cccl_invoke{}(::{}, {}); }}\n",
      is_declared ? "" : fmt::format("extern \"C\" void {}({}); ", function.name, typed), index,
      typed, is_unary ? "_unary" : "", symbol_of(source, function), parameters(function.arity()));
}

// `traits` has one for each function, and so has `debug` if the unit is debug mode's.
std::string assemble(const Source& source, std::string_view body, std::span<const Traits> traits,
                     std::span<const DebugText> debug = {}) {
  const std::vector<const Function*> functions = source.recipe.spec.functions();
  std::string unit = fmt::format("{}#line 1 \"{}\"\n{}", source.flags.switches, kKernelsFile,
                                 embedded_source({"device/report.cuh"}));
  if (!debug.empty()) unit += embedded_source({"jit/runtime/reflection.cuh"});
  if (source.recipe.on_host()) unit += embedded_source({"cpu/hooks.cuh"});
  for (size_t i = 0; i < functions.size(); ++i) {
    unit += declare_call(i, *functions[i], traits[i], debug.empty() ? DebugText() : debug[i]);
  }
  unit += body;
  if (functions.empty()) return unit;

  unit += fmt::format("\n#line 1 \"{}\"\n{}", kPreludeFile, dialect_prelude(source));
  for (const SourceFile& piece : source.pieces) {
    // The second line break is for a piece that ends in a backslash.
    unit += fmt::format("#line 1 \"{}\"\n{}\n\n", piece.name,
                        lower(source, piece.rewritten.empty() ? piece.text : piece.rewritten));
  }
  unit += fmt::format("#line 1 \"{}\"\n", kCallsFile);
  for (size_t i = 0; i < functions.size(); ++i) unit += define_call(i, *functions[i], source);
  for (const DebugText& text : debug) unit += text.definitions;
  return unit;
}

}  // namespace

std::string kernel_unit(const Source& source, std::string_view body, Checks checks,
                        const Findings& found) {
  constexpr std::string_view kTrap =
      "CCCL_RT_INLINE void cccl_rt::fail(u32, const char*, u32, const char*, u64, u64) {\n"
      "  asm volatile(\"trap;\");\n}\n";
  std::string text(checks == Checks::none ? kTrap : "");
  if (checks == Checks::guarded) text = embedded_source({"jit/runtime/gpu_guards.cuh"});
  const bool inlines_all = contains(source.flags.switches, "#define CCCL_C_INLINE ");
  const std::vector<const Function*> functions = source.recipe.spec.functions();
  std::vector<Traits> traits;
  traits.reserve(functions.size());
  // Beside host functions, source may call one through its state, and then pass its failure on.
  const bool is_slow =
      source.recipe.on_host() &&
      (might_be_slow(source) || source.recipe.spec.first_host_function() != nullptr);
  for (const Function* function : functions) {
    traits.push_back({.is_large = !inlines_all && found.large_functions.contains(traits.size()),
                      .can_fail = checks == Checks::guarded || function->is_host() ||
                                  (checks == Checks::throws && found.can_fail(*function)),
                      .is_slow = is_slow && !function->is_host()});
  }
  text += declare_marks(functions, traits, source.recipe.is_debug());
  return assemble(source, text.append(body), traits, debug_texts(source, found));
}

std::string probe_entry(size_t function) { return fmt::format("cccl_rt_probe{}", function); }

std::string probe_unit(const Source& source) {
  std::string body = "#define CCCL_RT_PROBE\n" + embedded_source({"jit/runtime/probe.cuh"});
  const std::vector<const Function*> functions = source.recipe.spec.functions();
  for (size_t i = 0; i < functions.size(); ++i) {
    const int arity = functions[i]->arity();
    body +=
        fmt::format("CCCL_RT_ENTRY void {}({}) {{ __cccl_call{}({}); cccl_rt::mark_return(); }}\n",
                    probe_entry(i), parameters(arity, "void* "), i, parameters(arity));
  }
  std::string unit = assemble(source, body, std::vector<Traits>(functions.size()));
  // A function whose address is taken stays in the listing, with its true parameters.
  for (size_t i = 0; i < functions.size(); ++i) {
    if (!is_linked(*functions[i])) continue;
    unit += fmt::format(
        "#line {0}\nextern \"C\" __global__ void __cccl_address{0}(void** __cccl_0) {{ *__cccl_0 = "
        "(void*)&::{1}; }}\n",
        i + 1, functions[i]->name);
  }
  return unit;
}

}  // namespace cccl_c::jit
