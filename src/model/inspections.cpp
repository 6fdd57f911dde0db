#include "model/inspections.hpp"

#include <array>

namespace cccl_c {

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
    // With a second operator, that one decides which elements belong together.
    if (role == Role::fold && spec.operators.size() == 1) {
      all.push_back({cccl_rt::inspect_replay, op, input});
    }
  }
  return all;
}

const char* kernel_of(const Inspection& inspection) {
  static constexpr std::array<const char*, cccl_rt::kInspections> kNames{
      "cccl_rt_inspect0", "cccl_rt_inspect1", "cccl_rt_inspect2", "cccl_rt_inspect3",
      "cccl_rt_inspect4"};
  return kNames.at(inspection.kind);
}

}  // namespace cccl_c
