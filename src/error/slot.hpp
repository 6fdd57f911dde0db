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
// The same for the exception being handled. Thread cancellation is thrown on.
cccl_status_t record_current_exception(std::string_view function);

void set_observer(cccl_error_callback_t callback, void* user_data) noexcept;

}  // namespace slot

// The body of every export that can fail. Not noexcept, as cancellation must unwind through it.
template <class Body>
cccl_status_t guard(const char* function, Body&& body) {
  try {
    body();
    return CCCL_SUCCESS;
  } catch (...) {
    return slot::record_current_exception(function);
  }
}

}  // namespace cccl_c
