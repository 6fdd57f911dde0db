#include "model/inspections.hpp"

#include <algorithm>
#include <array>

namespace cccl_c {
namespace {

// For a function that is called once for each element, if those are wide enough to hold an address.
std::optional<Inspection> inspection_of_addresses(const Spec& spec) {
  for (const Slot op : slots_of(spec.operators)) {
    const Role role = spec.description->operators[op].role;
    if (!spec.operators[op].function || !may_have_effects(role)) continue;
    const Signature signature = spec.signature(op);
    const auto is_wide = [](const Type& type) { return type.size >= sizeof(void*); };
    if (!signature.result || std::ranges::none_of(signature.operands, is_wide)) continue;
    const Slot input = spec.input_of(op);
    if (role != Role::binary) return Inspection{cccl_rt::inspect_addresses, op, input};
    return Inspection{cccl_rt::inspect_addresses, kNoSlot, static_cast<Slot>(input + 1)};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Inspection> inspections_of(const Spec& spec) {
  std::vector<Inspection> all;
  if (!spec.functions().empty()) all.push_back({cccl_rt::inspect_functions});
  if (has_offsets(spec)) {
    all.push_back(
        {cccl_rt::inspect_offsets, kNoSlot, static_cast<Slot>(spec.description->offsets + 1)});
  }
  for (const Slot op : slots_of(spec.operators)) {
    const Role role = spec.description->operators[op].role;
    const Slot input = spec.input_of(op);
    if (role == Role::search) all.push_back({cccl_rt::inspect_order, op, input});
    if (!spec.operators[op].function || (role != Role::fold && role != Role::comparator)) continue;
    all.push_back({cccl_rt::inspect_suspects, op, input});
    if (role == Role::fold) all.push_back({cccl_rt::inspect_doubts, op, input});
    // With a second operator, that one decides which elements belong together.
    if (role == Role::fold && spec.operators.size() == 1) {
      all.push_back({cccl_rt::inspect_replay, op, input});
    }
  }
  if (const auto addresses = inspection_of_addresses(spec)) all.push_back(*addresses);
  return all;
}

const char* kernel_of(const Inspection& inspection) {
  static constexpr std::array<const char*, cccl_rt::kInspections> kNames{
      "cccl_rt_inspect0", "cccl_rt_inspect1", "cccl_rt_inspect2", "cccl_rt_inspect3",
      "cccl_rt_inspect4", "cccl_rt_inspect5", "cccl_rt_inspect6"};
  return kNames.at(inspection.kind);
}

}  // namespace cccl_c
