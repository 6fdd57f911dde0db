#include "lifecycle/debug/blame.hpp"

#include <algorithm>
#include <cstring>

#include "model/data_failure.hpp"
#include "model/values.hpp"

namespace cccl_c::debug {
namespace {

using cccl_rt::Report;

// One GPU thread folds this many in a fraction of a second.
constexpr uint64_t kLongestGpuReplay = 1 << 22;

bool is_same_site(const Report& one, const Report& other) {
  return one.what == other.what && one.line == other.line &&
         one.values.count == other.values.count &&
         std::strncmp(one.file, other.file, sizeof one.file) == 0;
}

uint64_t step_of(const Watched& watched) {
  return std::max<uint64_t>(watched.call().shape.inner, 1);
}

// An element that equals an operand, and fails in the same way as both of them.
std::optional<RunFailure> find_suspect(const Watched& watched, RunFailure failure, uint64_t begin,
                                       uint64_t end) {
  const cccl_rt::ReportedValues& operands = failure.report.values;
  cccl_rt::InspectionArgs args{begin, end, step_of(watched), end};
  args.operands.stride = operands.stride;
  std::memcpy(args.operands.bytes, operands.bytes, sizeof args.operands.bytes);
  const std::optional<RunFailure> alone = watched.inspect(cccl_rt::inspect_suspects, args);
  if (!alone || !is_same_site(alone->report, failure.report)) return std::nullopt;
  const size_t size = std::min<size_t>(watched.spec().signature(operands.subject).operands[0].size,
                                       operands.stride);
  failure.report.place.element = alone->report.place.element;
  failure.blamed_operand =
      std::memcmp(alone->report.values.bytes, operands.bytes, size) == 0 ? 0 : 1;
  return failure;
}

// The element at which a plain loop would have failed. If it would not, `failure` learns that.
std::optional<RunFailure> replay(const Watched& watched, RunFailure& failure) {
  const Spec& spec = watched.spec();
  const Call& call = watched.call();
  cccl_rt::Place place = failure.report.place;
  const uint64_t step = step_of(watched);
  const uint64_t longest = watched.target().scope != nullptr ? kLongestGpuReplay : UINT64_MAX;
  const bool from_start = !spec.description->has_segments && place.end <= longest;
  if (from_start) place.begin = 0;
  if ((place.end - place.begin) / step > longest) return std::nullopt;

  cccl_rt::InspectionArgs args{place.begin, place.begin + 1, step, place.end};
  std::optional<Memory> init;
  if (from_start && spec.init_kind == CCCL_FUTURE_VALUE_INIT) {
    args.data = const_cast<void*>(call.init);
  } else if (from_start && spec.init_kind == CCCL_VALUE_INIT && call.init != nullptr) {
    args.data = init.emplace(watched.target(), spec.init.size, call.init).data();
  }
  std::optional<RunFailure> again = watched.inspect(cccl_rt::inspect_replay, args);
  failure.passes_in_sequence = !again && from_start;
  if (!again || !is_same_site(again->report, failure.report)) return std::nullopt;
  place.element = again->report.place.element;
  again->report.place = place;
  again->state = failure.state;
  again->blamed_operand = 1;
  // The first call takes two elements. A check that compares its operands may reject any element
  // paired with itself, so the first is to blame only if the second passes.
  const uint64_t second = cccl_rt::element_of(spec.input_of(0), place.begin + step);
  if (args.data != nullptr || place.element != second ||
      find_suspect(watched, *again, place.begin + step, place.begin + step + 1)) {
    return again;
  }
  return find_suspect(watched, *again, place.begin, place.begin + 1).value_or(*again);
}

}  // namespace

RunFailure blame_element(const Watched& watched, RunFailure failure) {
  const Report& report = failure.report;
  const auto inspection = find_inspection(watched.spec(), cccl_rt::inspect_suspects);
  if (!inspection || report.values.count != 2 || report.values.subject != inspection->op ||
      report.place.element != 0 || report.place.end == 0 ||
      fault_of(report) >= cccl_rt::Fault::unwritten) {
    return failure;
  }
  if (failure.state == FailureState::input_overwritten && !watched.has_kept_input()) return failure;
  // A replay needs all of its input, and a suspect only itself.
  if ((failure.state == FailureState::output_incomplete || watched.has_kept_input()) &&
      find_inspection(watched.spec(), cccl_rt::inspect_replay)) {
    if (const auto replayed = replay(watched, failure)) return *replayed;
  }
  return find_suspect(watched, failure, report.place.begin, report.place.end).value_or(failure);
}

}  // namespace cccl_c::debug
