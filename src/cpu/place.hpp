// Finds where in the data a task has failed. Each level that calls the caller's code opens a scope
// with a function that says what it knows. Those run only after a failure, innermost first.
#pragma once

#include <cstdint>
#include <optional>

#include "cpu/steps.cuh"
#include "cpu/stop.hpp"
#include "error/thread.hpp"
#include "support/callback.hpp"

namespace cccl_c::cpu {

using cccl_rt::Place;
inline constexpr uint64_t kNoCursor = UINT64_MAX;

// Gets the count that the compiled loop had reached, or kNoCursor, and the place so far.
using Locate = Callback<uint64_t, Place&>;

// The scopes of one thread, while it runs tasks.
class Tracker {
 public:
  class Scope {
   public:
    explicit Scope(Locate locate) : locate_(locate) {
      if (tracker_ == nullptr) return;
      outer_ = tracker_->innermost_;
      tracker_->innermost_ = this;
      tracker_->trail_.cursor = kNoCursor;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (tracker_ != nullptr) fail_scopes_within(outer_);
    }

    void succeed() {
      if (tracker_ == nullptr) return;
      tracker_->innermost_ = outer_;
      tracker_->trail_.cursor = kNoCursor;
      tracker_ = nullptr;
    }

   private:
    friend Tracker;
    Tracker* tracker_ = current();
    const Scope* outer_ = nullptr;
    Locate locate_;
  };

  // While one lives, this thread's tasks are not stopped, and the tasks that it starts not
  // cancelled.
  class Uninterrupted {
   public:
    Uninterrupted();
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted();

   private:
    cccl_cancel_callback_t callback_;
    Stop* stop_;
  };

  // Only the caller's own thread `polls`.
  Tracker(Stop& stop, bool polls);
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;
  ~Tracker() { current() = outer_; }

  // For Steps::trail.
  static cccl_rt::host::Trail* trail() { return &current()->trail_; }

  // A task that is left by a jump runs no destructors, and calls these two instead.
  static const Scope* innermost() { return current() != nullptr ? current()->innermost_ : nullptr; }
  static void fail_scopes_within(const Scope* outer);

  static bool should_stop() {
    const Tracker* const tracker = current();
    if (tracker == nullptr || tracker->stop_ == nullptr) return false;
    Stop& stop = *tracker->stop_;
    if (tracker->polls_) stop.poll();
    return stop.is_set();
  }
  // Fails the task if so. Work between two of these takes well under a millisecond.
  static void checkpoint() {
    if (should_stop()) [[unlikely]]
      give_up();
  }

  // A host function cannot throw. It fills in this report, and fails once it has returned. Null
  // outside a task, or if it has failed already.
  static cccl_rt::Report* announce_failure();
  // Ends the trail's countdown: fails as announced, or else is a checkpoint. `culprit` is as at
  // cccl_rt::kCulpritShift.
  static void pause(uint32_t culprit);

  void complete(cccl_rt::Report& report) const;

 private:
  [[noreturn]] static void give_up();
  static Tracker*& current() { return this_thread().tracker; }

  Tracker* outer_;
  Stop* stop_;
  bool polls_;
  std::optional<cccl_rt::Report> announced_;
  const Scope* innermost_ = nullptr;
  Place place_{};
  cccl_rt::host::Trail trail_;
};

template <class Body>
void located(Body body, Locate locate) {
  Tracker::checkpoint();
  Tracker::Scope scope(locate);
  body();
  scope.succeed();
}

// For a loop over `count` elements from `first`, of the iterator in `slot`.
template <class Body>
void on_elements(uint32_t slot, uint64_t first, uint64_t count, Body body) {
  located(body, [&](uint64_t cursor, Place& place) {
    if (cursor < count || count == 1) {
      place.element = cccl_rt::element_of(slot, first + (count == 1 ? 0 : cursor));
    } else if (slot == 0) {  // stored code may keep no count
      place = {.begin = first, .end = first + count};
    }
  });
}

// A longer segment, or `width` neighbouring columns, a row of which fits in a Value.
struct Segment {
  static constexpr uint64_t kWhole = UINT64_MAX;  // the index of an input with no segments

  uint64_t index;
  uint64_t begin;
  uint64_t length;
  uint64_t width = 1;
  uint64_t stride = 1;

  static Segment whole(uint64_t n) { return {kWhole, 0, n}; }

  // Unless the place is known already. `cursor` counts columns.
  void locate(uint64_t first_row, uint64_t end_row, uint64_t cursor, Place& place) const;

  // For operands that come from these rows.
  template <class Body>
  void on_rows(uint64_t first_row, uint64_t end_row, Body body) const {
    located(body,
            [&](uint64_t cursor, Place& place) { locate(first_row, end_row, cursor, place); });
  }
};

}  // namespace cccl_c::cpu
