#include "cpu/place.hpp"

#include <utility>

namespace cccl_c::cpu {

Tracker::Tracker() : outer_(std::exchange(current, this)) {
  trail_.cursor = kNoCursor;
  trail_.element = 0;
  trail_.values.subject = trail_.values.count = 0;
}

void Tracker::fail_scopes_within(const Scope* outer) {
  if (current == nullptr) return;
  for (const Scope*& scope = current->innermost_; scope != outer; scope = scope->outer_) {
    scope->locate_(current->trail_.cursor, current->place_);
  }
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
