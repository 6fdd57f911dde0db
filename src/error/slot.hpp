// The per-thread error slot, and the guard that fills it from any exception.
#pragma once

#include "error/float_mode.hpp"
#include "error/object.hpp"
#include "error/thread.hpp"

namespace cccl_c {

namespace slot {

const cccl_error_t* peek() noexcept;
ErrorObject take() noexcept;
void put(ErrorObject error) noexcept;

// Fills the slot with a new failure, and tells the log and the observer.
cccl_status_t raise(ErrorObject error);
cccl_status_t raise_no_memory();
// Tells the log alone: an observer counts failures, and this is no new one.
void add_context(std::string_view line) noexcept;
// The exception being handled. Thread cancellation is thrown on.
ErrorObject current_error(const char* function);

void set_observer(cccl_error_callback_t callback, void* user_data) noexcept;

}  // namespace slot

// The body of every export that can fail. Not noexcept, as cancellation must unwind through it.
template <class Body>
cccl_status_t guard(const char* function, Body&& body) {
  if (!can_throw()) return slot::raise_no_memory();
  ErrorObject failure;
  try {
    const StandardFloatMode standard;
    body();
    return CCCL_SUCCESS;
  } catch (...) {
    failure = slot::current_error(function);
  }
  // Outside the handler: the C++ runtime aborts if the observer is cancelled inside one.
  return slot::raise(std::move(failure));
}

}  // namespace cccl_c
