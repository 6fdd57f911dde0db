// Which context and device a call works in.
#pragma once

#include "cuda/driver.hpp"

namespace cccl_c::cuda {

// NULL and CUDA's two named default streams, whose context is whichever is current.
inline bool is_default_stream(CUstream stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

// The device of this thread's context, or null if it has none.
const Device* current_device();

// Makes a context current for a scope, and leaves the thread as it found it.
class ContextScope {
 public:
  // The stream's context. For a default stream that is the current one, or failing that the
  // primary context of `home`, which also replaces one on another device if `insist` is set.
  ContextScope(CUstream stream, const Device& home, bool insist = false);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

  [[nodiscard]] CUcontext context() const { return context_; }
  [[nodiscard]] bool is_callers() const { return context_ == callers_; }
  [[nodiscard]] const Device& device() const { return *device_; }

 private:
  void restore() const noexcept;

  CUcontext callers_ = nullptr;
  CUcontext context_ = nullptr;
  const Device* device_ = nullptr;
};

// Keeps set-up work, which no graph records, from spoiling a capture that is under way.
class OutsideCapture {
 public:
  OutsideCapture() noexcept { exchange(); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture() {
    if (exchanged_) exchange();
  }

 private:
  void exchange() noexcept;

  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool exchanged_ = false;
};

bool is_capturing(CUstream stream);

// Refuses a stream that is clearly none, such as a small integer or a device pointer.
void check_stream(CUstream stream);

}  // namespace cccl_c::cuda
