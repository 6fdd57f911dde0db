#include "jit/glue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/embedded.hpp"

namespace cccl_c::jit {
namespace {

std::string spell_state(const StateLayout& state) {
  return state.size == 0 ? "Empty" : fmt::format("Blob<{}, {}>", state.size, state.alignment);
}

std::string spell_function(const Spec& spec, const Function& function) {
  const std::vector<const Function*> all = spec.functions();
  return fmt::format("User{}", std::ranges::find(all, &function) - all.begin());
}

std::string spell_iterator(const Spec& spec, const Iterator& iterator) {
  if (!iterator.custom) return fmt::format("Pointer<{}>", spell(iterator.value));
  return fmt::format("CustomIterator<{}, {}, {}, {}>",
                     spell_function(spec, iterator.custom->advance),
                     spell_function(spec, iterator.custom->dereference),
                     spell_state(iterator.custom->state), spell(iterator.value));
}

std::string spell_builtin(cccl_op_kind_t kind, Role role, const Type& operand) {
  const bool is_strict = kind == CCCL_LESS || kind == CCCL_GREATER;
  if (role == Role::comparator || (role == Role::search && is_strict)) {
    return fmt::format("BuiltinOrder<{}, {}>", spell(operand), kind == CCCL_GREATER);
  }
  std::string name(std::string_view(name_of(kind)).substr(sizeof "CCCL"));
  // Not tolower, which follows the caller's locale.
  for (char& c : name) c = c == '_' ? c : static_cast<char>(c - 'A' + 'a');
  const char* form = role == Role::fold ? "Fold" : facts_of(role).gives_truth ? "Test" : "Function";
  return fmt::format("Builtin{}<Builtin::{}, {}>", form, name, spell(operand));
}

std::string spell_operator(const Spec& spec, Slot slot) {
  const Operator& op = spec.operators[slot];
  const Role role = spec.description->operators[slot].role;
  const Signature signature = spec.signature(slot);
  if (!op.function) return spell_builtin(op.kind, role, signature.operands.front());
  std::string text =
      fmt::format("{}, {}", spell_function(spec, *op.function), spell_state(op.state));
  const bool gives_truth = facts_of(role).gives_truth;
  if (signature.result && !gives_truth) text += ", " + spell(*signature.result);
  for (const Type& operand : signature.operands) text += ", " + spell(operand);
  const char* form = gives_truth ? "Test" : signature.result ? "Function" : "Visitor";
  return fmt::format("Custom{}<{}>", form, text);
}

}  // namespace

std::string spell(const Type& type) {
  if (type.size == 0) return "Empty";
  return type.is_struct() ? fmt::format("Struct<{}, {}>", type.size, type.alignment)
                          : type.facts().spelled;
}

std::string glue(const Spec& spec) {
  const Description& description = *spec.description;
  std::string types = fmt::format("using init = {};\n", spell(spec.init));
  std::string slots;
  for (const Slot slot : slots_of(spec.iterators)) {
    const char* name = description.iterators[slot].name;
    types += fmt::format("using {} = {};\n", name, spell_iterator(spec, spec.iterators[slot]));
    slots += fmt::format("inline constexpr u32 {} = {};\n", name, slot);
  }
  for (const Slot slot : slots_of(spec.operators)) {
    types += fmt::format("using {} = {};\n", description.operators[slot].name,
                         spell_operator(spec, slot));
  }
  return embedded_source({"device/operators.cuh", "device/iterators.cuh"}) +
         fmt::format("namespace cccl_rt::type_of {{\n{}}}\nnamespace cccl_rt::slot_of {{\n{}}}\n",
                     types, slots);
}

}  // namespace cccl_c::jit
