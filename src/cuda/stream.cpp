#include "cuda/stream.hpp"

#include "model/rules.hpp"

namespace cccl_c::cuda {

const Device& device_at(int ordinal) {
  const std::vector<Device>& devices = driver().devices;
  if (static_cast<size_t>(ordinal) >= devices.size()) {
    throw invalid("device", "is {}, but the GPUs are numbered from 0 to {}", ordinal,
                  devices.size() - 1)
        .hint("pass an ordinal below what cccl_get_device_count gives");
  }
  return devices[ordinal];
}

Event::Event() {
  CUevent event = nullptr;
  CCCL_C_CUDA(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  event_.reset(event);
}

void Event::record(CUstream stream) const { CCCL_C_CUDA(cuEventRecord, event_.get(), stream); }

void Event::hold(CUstream stream) const { CCCL_C_CUDA(cuStreamWaitEvent, stream, event_.get(), 0); }

bool Event::is_complete() const {
  const OutsideCapture outside;
  return driver().cuEventQuery(event_.get()) == CUDA_SUCCESS;
}

void Event::Destroy::operator()(CUevent event) const noexcept {
  if (const Driver* in_use = driver_in_use()) in_use->cuEventDestroy(event);
}

void order_streams(std::span<const CUstream> earlier, std::span<const CUstream> later) {
  if (earlier.empty() || later.empty()) return;
  const Event event;
  for (CUstream source : earlier) {
    event.record(source);
    for (CUstream waiter : later) event.hold(waiter);
  }
}

void wait_before_host_work(CUstream stream) {
  if (stream == nullptr) return;
  const Driver* driver = active_driver();
  if (driver == nullptr) {
    if (is_default_stream(stream)) return;
    throw invalid("stream", "is {}, but this process does not use CUDA", static_cast<void*>(stream))
        .hint("pass NULL for work on the CPU");
  }
  const ContextScope scope(stream, driver->devices.front());
  if (scope.is_capturing()) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, "stream",
                  "is being captured into a graph, which cannot hold work on the CPU")
        .hint("make this call before the capture begins or after it ends");
  }
  CCCL_C_CUDA(cuStreamSynchronize, stream);
}

}  // namespace cccl_c::cuda
