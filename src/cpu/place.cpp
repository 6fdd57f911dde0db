#include "cpu/place.hpp"

#include <utility>

#include "cpu/exceptions.hpp"

namespace cccl_c::cpu {

Tracker::Uninterrupted::Uninterrupted()
    : callback_(std::exchange(cancel_callback(), {})),
      stop_(current() != nullptr ? std::exchange(current()->stop_, nullptr) : nullptr) {}

Tracker::Uninterrupted::~Uninterrupted() {
  cancel_callback() = callback_;
  if (current() != nullptr) current()->stop_ = stop_;
}

Tracker::Tracker(Stop& stop, bool polls)
    : outer_(std::exchange(current(), this)), stop_(&stop), polls_(polls) {
  trail_.countdown = cccl_rt::host::kCallsPerCheckpoint;
  trail_.cursor = kNoCursor;
  trail_.element = 0;
  trail_.values.subject = trail_.values.count = 0;
}

void Tracker::fail_scopes_within(const Scope* outer) {
  if (current() == nullptr) return;
  for (const Scope*& scope = current()->innermost_; scope != outer; scope = scope->outer_) {
    scope->locate_(current()->trail_.cursor, current()->place_);
  }
}

// The run has stopped already, so nobody reads this report.
void Tracker::give_up() { fail_task({}); }

cccl_rt::Report* Tracker::announce_failure() {
  if (current() == nullptr || current()->announced_) return nullptr;
  current()->trail_.countdown = 1;
  return &current()->announced_.emplace(cccl_rt::Report{.what = describe(cccl_rt::Fault::thrown)});
}

void Tracker::pause(uint32_t culprit) {
  Tracker& tracker = *current();
  tracker.trail_.countdown = cccl_rt::host::kCallsPerCheckpoint;
  if (!tracker.announced_) return checkpoint();
  cccl_rt::Report report = *tracker.announced_;
  tracker.announced_.reset();
  report.what |= culprit << cccl_rt::kCulpritShift;
  fail_task(report);
}

void Tracker::complete(cccl_rt::Report& report) const {
  report.place = trail_.element != 0 ? Place{trail_.element} : place_;
  if (report.values.count == 0) report.values = trail_.values;
}

void Segment::locate(uint64_t first_row, uint64_t end_row, uint64_t cursor, Place& place) const {
  if (place.element != 0 || place.end != 0 || first_row == end_row) return;
  const bool is_one_column = width == 1 || cursor != kNoCursor;
  const uint64_t column = is_one_column ? cursor % width : 0;
  place.begin = begin + first_row * stride + column;
  place.end = begin + (end_row - 1) * stride + (is_one_column ? column + 1 : width);
  if (index != kWhole && is_one_column) place.segment = index + column + 1;
}

}  // namespace cccl_c::cpu
