// Lets Python's signal handlers run during a call of the library, and end it by raising.
#pragma once

#include <cccl/c/cancel.h>

#include "native.hpp"

namespace cccl_py {

// Is this thread's cancel callback while it lives. Its functions need the GIL.
class SignalWatch {
 public:
  static inline decltype(&cccl_set_cancel_callback) set_callback = nullptr;

  SignalWatch() : outer_(set_callback({should_cancel, this})) {}
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch() { set_callback(outer_); }

  // If a handler has raised, sets its exception in place of any other.
  bool reraise();

 private:
  static int should_cancel(void* self);

  cccl_cancel_callback_t outer_;
  int64_t next_check_ = 0;  // in milliseconds
  Ref type_;
  Ref value_;
  Ref traceback_;
};

}  // namespace cccl_py
