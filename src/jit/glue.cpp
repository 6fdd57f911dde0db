#include "jit/glue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/embedded.hpp"
#include "model/inspections.hpp"

namespace cccl_c::jit {
namespace {

std::string spell_state(const StateLayout& state) {
  return state.size == 0 ? "Empty" : fmt::format("Blob<{}, {}>", state.size, state.alignment);
}

std::string spell_function(const Spec& spec, const Function& function) {
  const std::vector<const Function*> all = spec.functions();
  return fmt::format("User{}", std::ranges::find(all, &function) - all.begin());
}

std::string spell_iterator(const Spec& spec, Slot slot, bool is_debug) {
  const Iterator& iterator = spec.iterators[slot];
  if (!iterator.custom) return fmt::format("Pointer<{}>", spell(iterator.value));
  const std::string types =
      fmt::format("{}, {}", spell_state(iterator.custom->state), spell(iterator.value));
  std::string dereference = spell_function(spec, iterator.custom->dereference);
  if (is_debug && iterator.custom->dereference.role == Role::read) {
    dereference = fmt::format("DebugRead<{}, {}, {}>", slot, dereference, types);
  }
  return fmt::format("CustomIterator<{}, {}, {}, {}>", slot,
                     spell_function(spec, iterator.custom->advance), dereference, types);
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

std::string spell_operator(const Spec& spec, Slot slot, bool is_debug) {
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
  if (!is_debug) return fmt::format("Custom{}<{}>", form, text);
  return fmt::format("Debug{}<{}, {}, {}>", role == Role::fold ? "Fold" : form, slot,
                     !may_have_effects(role), text);
}

std::string spell_inspection(const Spec& spec, const Inspection& inspection) {
  const Description& description = *spec.description;
  const auto of_iterator = [&](Slot slot) {
    return fmt::format("type_of::{}", description.iterators[slot].name);
  };
  if (inspection.kind == cccl_rt::inspect_functions) {
    std::vector<std::string> all;
    for (const Function* function : spec.functions())
      all.push_back(spell_function(spec, *function));
    return fmt::format("Empty, Empty, InspectFunctions<{}>", fmt::join(all, ", "));
  }
  if (inspection.kind == cccl_rt::inspect_offsets) {
    return fmt::format("{}, {}, InspectOffsets", of_iterator(description.offsets),
                       of_iterator(inspection.iterator));
  }
  const std::string element = spell(spec.working_type(inspection.iterator));
  if (inspection.op == kNoSlot) {
    const Slot first = inspection.iterator - 1;
    return fmt::format("{}, {}, InspectAddresses<{}, {}>", of_iterator(first),
                       of_iterator(inspection.iterator), spell(spec.working_type(first)), element);
  }
  const std::string arguments =
      fmt::format("type_of::{}, {}", description.operators[inspection.op].name,
                  of_iterator(inspection.iterator));
  if (inspection.kind == cccl_rt::inspect_doubts) return arguments + ", InspectDoubts";
  if (inspection.kind == cccl_rt::inspect_addresses) {
    return fmt::format("{}, InspectAddresses<{}>", arguments, element);
  }
  return fmt::format("{}, Inspect{}<{}, {}>", arguments,
                     inspection.kind == cccl_rt::inspect_order    ? "Order"
                     : inspection.kind == cccl_rt::inspect_replay ? "Replay"
                                                                  : "Suspects",
                     inspection.iterator, element);
}

}  // namespace

std::string spell(const Type& type) {
  if (type.size == 0) return "Empty";
  return type.is_struct() ? fmt::format("Struct<{}, {}>", type.size, type.alignment)
                          : type.facts().spelled;
}

std::string glue(const Recipe& recipe) {
  const Spec& spec = recipe.spec;
  const Description& description = *spec.description;
  std::string types = fmt::format("using init = {};\n", spell(spec.init));
  std::string slots;
  for (const Slot slot : slots_of(spec.iterators)) {
    const char* name = description.iterators[slot].name;
    types += fmt::format("using {} = {};\n", name, spell_iterator(spec, slot, recipe.is_debug()));
    slots += fmt::format("inline constexpr u32 {} = {};\n", name, slot);
  }
  for (const Slot slot : slots_of(spec.operators)) {
    types += fmt::format("using {} = {};\n", description.operators[slot].name,
                         spell_operator(spec, slot, recipe.is_debug()));
  }
  return embedded_source({"device/operators.cuh", "device/iterators.cuh"}) +
         (recipe.is_debug() ? embedded_source({"device/debug/fold.cuh"}) : "") +
         fmt::format("namespace cccl_rt::type_of {{\n{}}}\nnamespace cccl_rt::slot_of {{\n{}}}\n",
                     types, slots);
}

std::string inspections(const Recipe& recipe) {
  if (!recipe.is_debug()) return {};
  std::string text = embedded_source({"device/debug/inspections.cuh"}) + "namespace cccl_rt {\n";
  for (const Inspection& inspection : inspections_of(recipe.spec)) {
    text += fmt::format("CCCL_RT_INSPECTION({}, {})\n", static_cast<int>(inspection.kind),
                        spell_inspection(recipe.spec, inspection));
  }
  return text + "}\n";
}

}  // namespace cccl_c::jit
