#include "lifecycle/debug/types.hpp"

#include <fmt/format.h>

#include <cstring>

namespace cccl_c::debug {
namespace {

using cccl_rt::Pointee;

// What a parameter is given.
struct Given {
  Type type;
  bool is_state = false;

  static Given state(const StateLayout& layout) {
    return {{CCCL_STORAGE, layout.size, layout.alignment}, true};
  }

  // A pointer to a struct's first member, and one with another signedness, have their uses.
  [[nodiscard]] bool fits(const Pointee& pointee) const {
    if (pointee.kind == Pointee::bytes || type.size == 0) return true;
    if (type.is_struct()) return pointee.size <= type.size;
    if (pointee.size != type.size) return false;
    // A 16-bit float often travels as its bits.
    return pointee.kind == Pointee::aggregate || type.size == 2 ||
           (pointee.kind == Pointee::floating) == type.facts().is_float;
  }
};

// In the order of Spec::functions(). Any integer will do for a truth value or a count.
std::vector<std::vector<Given>> parameters_of(const Spec& spec) {
  std::vector<std::vector<Given>> all;
  for (const Slot slot : slots_of(spec.operators)) {
    const Operator& op = spec.operators[slot];
    if (!op.function) continue;
    std::vector<Given>& given = all.emplace_back();
    if (op.function->stateful) given.push_back(Given::state(op.state));
    const Signature signature = spec.signature(slot);
    for (const Type& operand : signature.operands) given.push_back({operand});
    if (signature.result && !facts_of(op.function->role).gives_truth)
      given.push_back({*signature.result});
  }
  for (const Iterator& iterator : spec.iterators) {
    if (!iterator.custom) continue;
    all.push_back({Given::state(iterator.custom->state)});
    all.push_back({Given::state(iterator.custom->state), {iterator.value}});
  }
  return all;
}

Error mismatch(const Recipe& recipe, const Function& function, size_t parameter,
               const Pointee& pointee, const Given& given) {
  const std::string_view name(pointee.name, strnlen(pointee.name, sizeof pointee.name));
  std::optional<Diagnostic> at = jit::definition_of(recipe, function);
  return Error(CCCL_ERROR_TYPE_MISMATCH, "parameter {} of {}{} points to {} ({} bytes), but {}",
               parameter + 1, function.label(),
               at ? fmt::format(" at {}:{}", at->file, at->line) : "", name, pointee.size,
               given.is_state
                   ? fmt::format("its state has {} bytes", given.type.size)
                   : fmt::format("it is given {}{}", given.type, given.type.is_struct() ? "s" : ""))
      .argument(function.argument)
      .hint("change the parameter or the {}, so that they agree; to reinterpret bytes, take void*",
            given.is_state ? "state" : "descriptor's type")
      .edit([&](ErrorDetails& details) {
        if (!at) return;
        at->severity = CCCL_SEVERITY_NOTE;
        at->message = "defined here";
        details.diagnostics.push_back(*at);
      });
}

}  // namespace

void check_types(const Recipe& recipe, const DebugFacts& facts) {
  const std::vector<std::vector<Given>> all = parameters_of(recipe.spec);
  for (size_t function = 0; function < facts.size(); ++function) {
    for (size_t i = 0; i < all.at(function).size(); ++i) {
      const Pointee& pointee = facts[function].parameters[i];
      if (all[function][i].fits(pointee)) continue;
      throw mismatch(recipe, *recipe.spec.functions()[function], i, pointee, all[function][i]);
    }
  }
}

}  // namespace cccl_c::debug
