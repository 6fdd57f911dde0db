// The per-thread error slot, and the guard that fills it from any exception.
#pragma once

#include "error/object.hpp"

namespace cccl_c {

namespace slot {

const cccl_error_t* peek() noexcept;
ErrorObject take() noexcept;
void put(ErrorObject error) noexcept;

// Fills the slot with a new failure, and tells the observer.
cccl_status_t record(const Error& error, std::string_view function);
// The exception being handled. Thread cancellation is thrown on.
Error current_exception_as_error();

void set_observer(cccl_error_callback_t callback, void* user_data) noexcept;

}  // namespace slot

// The body of every export that can fail. Not noexcept, as cancellation must unwind through it.
template <class Body>
cccl_status_t guard(const char* function, Body&& body) {
  std::optional<Error> failure;
  try {
    body();
    return CCCL_SUCCESS;
  } catch (...) {
    failure = slot::current_exception_as_error();
  }
  // Outside the handler: the C++ runtime aborts if the observer is cancelled inside one.
  return slot::record(*failure, function);
}

}  // namespace cccl_c
