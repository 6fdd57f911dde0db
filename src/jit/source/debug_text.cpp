#include "jit/source/debug_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/diagnostics/outline.hpp"
#include "jit/source/dialect.hpp"
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

bool mentions_effects(const Source& source) {
  return source.mentions_any({"printf", "asm", "clock", "clock64", "rand"}) ||
         std::ranges::any_of(source.names, [](std::string_view name) {
           return name.starts_with("atomic") || name.starts_with("__atomic");
         });
}

bool is_padding_name(std::string_view name) {
  name = trim(name, "_0123456789");
  return is_one_of(name, {"pad", "padding", "reserved", "unused", "filler", "dummy"}) ||
         name.starts_with("pad_") || name.ends_with("_pad");
}

// Reflection takes a bit field for a whole member, and padding with a name for one to be written.
bool hides_members(const SourceFile& file) {
  std::array<Token, 4> last;
  for (Lexer lexer(file.text); (last[3] = lexer.next());
       std::shift_left(last.begin(), last.end(), 1)) {
    const auto& [type, name, mark, next] = last;
    if (type.kind != Token::Kind::name || type == "return") continue;
    if (name.kind == Token::Kind::name && mark == ":" && next.kind == Token::Kind::number)
      return true;
    if (is_padding_name(name.text) && contains("[;,=", mark.text)) return true;
  }
  return false;
}

// The size of the struct that the function writes, or 0.
uint64_t struct_result_size(const Spec& spec, const Function& function) {
  std::optional<Type> result;
  for (const Slot slot : slots_of(spec.operators)) {
    const auto& own = spec.operators[slot].function;
    if (own && &*own == &function) result = spec.signature(slot).result;
  }
  for (const Iterator& iterator : spec.iterators) {
    if (iterator.custom && &iterator.custom->dereference == &function) result = iterator.value;
  }
  return result && result->is_struct() ? result->size : 0;
}

}  // namespace

std::optional<Diagnostic> find_definition(const Source& source, const Function& function) {
  for (const auto* files : {&source.pieces, &source.headers}) {
    for (const SourceFile& file : *files) {
      const Outline outline(file);
      for (const Outline::Function& each : outline.functions()) {
        if (each.is_global && each.body.end != 0 && outline[each.name] == function.name) {
          return outline.diagnostic(each.name, "");
        }
      }
    }
  }
  return std::nullopt;
}

std::vector<DebugText> debug_texts(const Source& source, const Findings& found) {
  std::vector<DebugText> texts;
  if (!source.recipe.is_debug()) return texts;
  const bool has_effects = found.has_effects || mentions_effects(source);
  const bool reflects = std::ranges::none_of(source.pieces, hides_members) &&
                        std::ranges::none_of(source.headers, hides_members);
  for (const Function* function : source.recipe.spec.functions()) {
    const size_t index = texts.size();
    const Diagnostic at = find_definition(source, *function).value_or(Diagnostic{});
    const std::string signature = fmt::format(
        "decltype(__cccl_signature<{}>(::{}))", function->arity(),
        function->is_host() ? fmt::format("__cccl_call{}", index) : symbol_of(source, *function));
    texts.push_back(
        {fmt::format("static CCCL_RT_INLINE char __cccl_member{0}(unsigned);\n"
                     "static CCCL_RT_INLINE void __cccl_describe{0}(__cccl_facts*);\n",
                     index),
         fmt::format(
             "static constexpr bool has_effects = {1};\n"
             "static constexpr u32 line = {2};\n"
             "static CCCL_RT_INLINE const char* file() {{ return \"{3}\"; }}\n"
             "static CCCL_RT_INLINE char member_at(u32 offset) {{ return __cccl_member{0}(offset); "
             "}}\n"
             "static CCCL_RT_INLINE void describe(FunctionFacts* facts) {{ "
             "__cccl_describe{0}(facts);\n"
             "facts->has_effects = has_effects; facts->knows_result = member_at(0) != "
             "member_unknown; }}\n",
             index, has_effects || function->is_host(), at.line,
             fmt::format("{}{:03o}", at.file.empty() ? "" : "\\",
                         fmt::join(std::vector<uint8_t>(at.file.begin(), at.file.end()), "\\"))),
         fmt::format("static inline char __cccl_member{0}(unsigned __cccl_0) {{ return "
                     "{1}::__cccl_member<{2}>(__cccl_0); }}\n"
                     "static inline void __cccl_describe{0}(__cccl_facts* __cccl_0) {{ "
                     "{1}::__cccl_describe(__cccl_0); }}\n",
                     index, signature,
                     reflects ? struct_result_size(source.recipe.spec, *function) : 0)});
  }
  return texts;
}

}  // namespace cccl_c::jit
