// Which context and device a call works in.
#pragma once

#include <memory>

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
  // A primary context that was reset is started again, as the CUDA runtime does.
  ContextScope(CUstream stream, const Device& home, bool insist = false);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

  [[nodiscard]] CUstream stream() const { return stream_; }
  [[nodiscard]] bool is_capturing() const;
  // `reason` continues "is being captured into a graph, ".
  void refuse_capture(const char* reason) const;
  // Unlike the handle, never reused, and new after a reset.
  [[nodiscard]] uint64_t context_id() const;
  [[nodiscard]] bool is_callers() const { return context_ == callers_; }
  [[nodiscard]] const Device& device() const { return *device_; }

 private:
  void restore() const noexcept;

  CUstream stream_;
  CUcontext callers_ = nullptr;
  CUcontext context_ = nullptr;
  const Device* device_ = nullptr;
  CUstreamCaptureStatus capture_ = CU_STREAM_CAPTURE_STATUS_NONE;
  CUresult capture_result_ = CUDA_SUCCESS;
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

using OwnedStream = std::unique_ptr<CUstream_st, decltype(Api::cuStreamDestroy)>;
// One that does not wait for the legacy stream.
OwnedStream make_stream();

// Unlike the handle, never reused. Not for a capturing stream, whose capture it would end.
uint64_t stream_id(CUstream stream);
// An id above those of all streams that exist, and below those of any later.
uint64_t newest_stream_id();

// Refuses a stream that is clearly none, such as a small integer or a device pointer.
void check_stream(CUstream stream);

}  // namespace cccl_c::cuda
