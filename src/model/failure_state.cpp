#include "model/failure_state.hpp"

#include <algorithm>
#include <cstring>

namespace cccl_c {

bool is_same_place(const Spec& spec, const Call& call, Slot first, Slot second) {
  const auto& ours = spec.iterators[first].custom;
  const auto& theirs = spec.iterators[second].custom;
  const void* here = call.iterators.at(first);
  const void* there = call.iterators.at(second);
  if (here == nullptr || there == nullptr) return false;
  if (!ours || !theirs) return here == there;
  return ours->state == theirs->state && std::memcmp(here, there, ours->state.size) == 0;
}

FailureState failure_state(const Spec& spec, const Call& call) {
  const Description& description = *spec.description;
  if (description.after_failure != FailureState::input_overwritten)
    return description.after_failure;
  FailureState state = FailureState::output_incomplete;
  for (const Slot out : slots_of(spec.iterators)) {
    const Slot allowed = description.iterators[out].in_place_with;
    for (Slot in = 0; in < out; ++in) {
      if (in != allowed && allowed != kAnyInput) continue;
      if (is_same_place(spec, call, in, out)) return FailureState::input_overwritten;
      if (spec.iterators[in].custom || spec.iterators[out].custom) {
        state = FailureState::input_unknown;
      }
    }
  }
  return state;
}

std::string describe(FailureState state, bool on_host) {
  const auto with_context = [&](std::string_view data, std::string_view joint) {
    return on_host ? std::string(data)
                   : fmt::format("{}{} the CUDA context is intact", data, joint);
  };
  switch (state) {
    case FailureState::input_overwritten:
      return with_context(
          "the output is incomplete, and in place it has replaced part of the input", ";");
    case FailureState::input_unknown:
      return with_context(
          "the output is incomplete, and may have replaced input that shares its memory", ";");
    case FailureState::elements_kept:
      return with_context("the output is not sorted; the input still holds every element", ", and");
    case FailureState::partly_updated:
      return with_context("only some elements have been visited, in no particular order", ";");
    default:
      return on_host ? "the output is incomplete; the input is intact"
                     : "the output is incomplete; the input and the CUDA context are intact";
  }
}

bool can_fail_on_data(const Spec& spec, const Call& call) {
  const auto may_overflow = [&](Slot slot) {
    const IteratorParameter& parameter = spec.description->iterators[slot];
    return (parameter.extent == Extent::compacted || parameter.element == Element::count) &&
           call.limits.at(slot) < call.n;
  };
  return (has_offsets(spec) && call.shape.count != 0) ||
         std::ranges::any_of(slots_of(spec.iterators), may_overflow) ||
         std::ranges::any_of(slots_of(spec.operators),
                             [&](Slot op) { return spec.divides_integers(op); });
}

}  // namespace cccl_c
