#include "jit/glue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/embedded.hpp"

namespace cccl_c::jit {
namespace {

std::string spell(const StateLayout& state) {
  return state.size == 0 ? "Empty" : fmt::format("Blob<{}, {}>", state.size, state.alignment);
}

std::string spell(const Type& type) {
  return type.is_struct() ? fmt::format("Struct<{}, {}>", type.size, type.alignment)
                          : type.facts().spelled;
}

std::string spell(const Spec& spec, const Function& function) {
  const std::vector<const Function*> all = spec.functions();
  return fmt::format("User{}", std::ranges::find(all, &function) - all.begin());
}

std::string spell(const Spec& spec, const Iterator& iterator) {
  if (!iterator.custom) return fmt::format("Pointer<{}>", spell(iterator.value));
  return fmt::format("CustomIterator<{}, {}, {}, {}>", spell(spec, iterator.custom->advance),
                     spell(spec, iterator.custom->dereference), spell(iterator.custom->state),
                     spell(iterator.value));
}

std::string spell_operator(const Spec& spec) {
  const Operator& op = spec.op;
  const bool orders = spec.algorithm == Algorithm::merge_sort;
  if (op.function) {
    return fmt::format("{}<{}, {}, Operand>", orders ? "CustomOrder" : "CustomOp",
                       spell(spec, *op.function), spell(op.state));
  }
  if (orders) return fmt::format("BuiltinOrder<Operand, {}>", op.kind == CCCL_GREATER);
  std::string name(std::string_view(name_of(op.kind)).substr(sizeof "CCCL"));
  // Not tolower, which follows the caller's locale.
  for (char& c : name) c = c == '_' ? c : static_cast<char>(c - 'A' + 'a');
  return fmt::format("BuiltinOp<Builtin::{}, Operand>", name);
}

}  // namespace

std::string glue(const Spec& spec) {
  const std::string no_items = "Pointer<Empty>";
  return embedded_source({"device/operators.cuh", "device/iterators.cuh"}) +
         fmt::format(
             "namespace cccl_rt {{\nusing Operand = {};\nusing Item = {};\nusing Op = {};\n"
             "using In = {};\nusing Out = {};\nusing InItems = {};\nusing OutItems = {};\n}}\n",
             spell(spec.operand), spec.items ? spell(spec.items->in.value) : "Empty",
             spell_operator(spec), spell(spec, spec.data.in), spell(spec, spec.data.out),
             spec.items ? spell(spec, spec.items->in) : no_items,
             spec.items ? spell(spec, spec.items->out) : no_items);
}

}  // namespace cccl_c::jit
