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

void Event::wait() const { CCCL_C_CUDA(cuEventSynchronize, event_.get()); }

void Event::Destroy::operator()(CUevent event) const noexcept {
  if (const Driver* in_use = driver_in_use()) in_use->cuEventDestroy(event);
}

GraphCapture capture_of(CUstream stream) {
  CUstreamCaptureStatus status{};
  cuuint64_t id = 0;
  CUgraph graph = nullptr;
  CCCL_C_CUDA(cuStreamGetCaptureInfo_v3, stream, &status, &id, &graph, nullptr, nullptr, nullptr);
  if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) {
    raise(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "cuStreamGetCaptureInfo");
  }
  return {id, graph};
}

GraphResource::GraphResource(void* resource, void (*release)(void*)) {
  CCCL_C_CUDA(cuUserObjectCreate, &object_, resource, release, 1,
              CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
}

GraphResource::~GraphResource() {
  if (object_ != nullptr) driver_in_use()->cuUserObjectRelease(object_, 1);
}

void GraphResource::give_to(CUgraph graph) {
  CCCL_C_CUDA(cuGraphRetainUserObject, graph, object_, 1, CU_GRAPH_USER_OBJECT_MOVE);
  object_ = nullptr;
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
    if (is_default_stream(stream)) return wait_with_outdated_driver(stream);
    refuse_outdated_driver();
    throw invalid("stream", "is {}, but this process does not use CUDA", static_cast<void*>(stream))
        .hint("pass NULL for work on the CPU");
  }
  const ContextScope scope(stream, driver->devices.front());
  scope.refuse_capture("which cannot hold work on the CPU");
  CCCL_C_CUDA(cuStreamSynchronize, stream);
}

void wait_with_outdated_driver(CUstream stream) {
  const Api* api = outdated_driver();
  if (api == nullptr) return;
  // A thread with no context has no default stream.
  const CUresult result = api->cuStreamSynchronize(stream);
  if (result != CUDA_SUCCESS && result != CUDA_ERROR_INVALID_CONTEXT) refuse_outdated_driver();
}

}  // namespace cccl_c::cuda
