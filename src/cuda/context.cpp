#include "cuda/context.hpp"

#include <array>
#include <atomic>

#include "error/thread.hpp"
#include "model/host_memory.hpp"
#include "model/rules.hpp"

namespace cccl_c::cuda {
namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  CCCL_C_CUDA(cuCtxGetCurrent, &context);
  return context;
}

const Device& device_of_current_context() {
  CUdevice handle = 0;
  CCCL_C_CUDA(cuCtxGetDevice, &handle);
  return driver().devices.at(handle);
}

// Retained for the life of the process, as the CUDA runtime does, and again after a reset.
CUcontext primary_context(const Device& device) {
  static constinit std::array<std::atomic<CUcontext>, 256> retained{};
  CUcontext context = retained.at(device.handle);
  unsigned flags = 0;
  int active = 0;
  if (context != nullptr) CCCL_C_CUDA(cuDevicePrimaryCtxGetState, device.handle, &flags, &active);
  if (active == 0) {
    CCCL_C_CUDA(cuDevicePrimaryCtxRetain, &context, device.handle);
    retained.at(device.handle) = context;
  }
  return context;
}

}  // namespace

const Device* current_device() {
  return current_context() != nullptr ? &device_of_current_context() : nullptr;
}

ContextScope::ContextScope(CUstream stream, const Device& home, bool insist)
    : stream_(stream), callers_(current_context()), context_(callers_) {
  if (!is_default_stream(stream)) {
    check_stream(stream);
    with_context([&] { CCCL_C_CUDA(cuStreamGetCtx, stream, &context_); },
                 [](Error& error) { error.argument("stream"); });
  } else if (callers_ == nullptr || (insist && &device_of_current_context() != &home)) {
    context_ = primary_context(home);
  }
  if (context_ != callers_) CCCL_C_CUDA(cuCtxSetCurrent, context_);
  with_context(
      [&] {
        const Driver& api = driver();
        device_ = api.devices.size() == 1 ? api.devices.data() : &device_of_current_context();
        // Every run must ask this anyway, and the answer also tells of a reset.
        forget_log();
        capture_result_ = api.cuStreamIsCapturing(stream, &capture_);
        if (capture_result_ != CUDA_ERROR_CONTEXT_IS_DESTROYED) return;
        if (primary_context(*device_) != context_) raise(capture_result_, "cuStreamIsCapturing");
        capture_result_ = api.cuStreamIsCapturing(stream, &capture_);
      },
      [&](Error&) { restore(); });
}

bool ContextScope::is_capturing() const {
  check(capture_result_, "cuStreamIsCapturing");
  return capture_ != CU_STREAM_CAPTURE_STATUS_NONE;
}

void ContextScope::refuse_capture(const char* reason) const {
  if (!is_capturing()) return;
  throw refusal(CCCL_ERROR_UNSUPPORTED, "stream", "is being captured into a graph, {}", reason)
      .hint("make this call before the capture begins or after it ends");
}

uint64_t ContextScope::context_id() const {
  unsigned long long id = 0;
  CCCL_C_CUDA(cuCtxGetId, context_, &id);
  return id;
}

ContextScope::~ContextScope() { restore(); }

void ContextScope::restore() const noexcept {
  if (context_ == callers_) return;
  // A destructor cannot report, and the caller's context matters enough for a second try.
  const auto set = driver_in_use()->cuCtxSetCurrent;
  if (set(callers_) != CUDA_SUCCESS) set(callers_);
}

void OutsideCapture::exchange() noexcept {
  const Driver* in_use = driver_in_use();
  const auto swap = [&] {
    return in_use->cuThreadExchangeStreamCaptureMode(&mode_) == CUDA_SUCCESS;
  };
  // As with the context, the caller's mode is worth a second try.
  exchanged_ = in_use != nullptr && (swap() || (exchanged_ && swap()));
}

OwnedStream make_stream() {
  CUstream stream = nullptr;
  CCCL_C_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return {stream, driver().cuStreamDestroy};
}

uint64_t stream_id(CUstream stream) {
  unsigned long long id = 0;
  CCCL_C_CUDA(cuStreamGetId, stream, &id);
  return id;
}

uint64_t newest_stream_id() {
  const OutsideCapture outside;
  return stream_id(make_stream().get());
}

void check_stream(CUstream stream) {
  if (is_default_stream(stream) || stream == this_thread().last_good_stream) return;
  if (!host_can_read(stream)) {
    throw invalid("stream", "({}) is not a CUDA stream", static_cast<void*>(stream))
        .hint("pass a cudaStream_t or CUstream, or NULL; a binding must pass all 64 bits");
  }
  this_thread().last_good_stream = stream;
}

}  // namespace cccl_c::cuda
