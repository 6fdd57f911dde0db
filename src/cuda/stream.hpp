// Ordering among streams, and between a stream and the host.
#pragma once

#include <memory>
#include <span>
#include <tuple>

#include "cuda/context.hpp"

namespace cccl_c::cuda {

// Refuses an ordinal that no GPU has.
const Device& device_at(int ordinal);

// A point in a stream's work. Belongs to the context that is current when it is made.
class Event {
 public:
  Event();

  void record(CUstream stream) const;
  // Makes the stream's later work wait for the last record.
  void hold(CUstream stream) const;
  [[nodiscard]] bool is_complete() const;
  void wait() const;
  // For an event that ended with its context, and must not be destroyed.
  void abandon() { std::ignore = event_.release(); }

 private:
  struct Destroy {
    void operator()(CUevent event) const noexcept;
  };
  std::unique_ptr<CUevent_st, Destroy> event_;
};

// The capture that a stream is part of. Throws if an error has ended it.
struct GraphCapture {
  uint64_t id = 0;
  CUgraph graph = nullptr;
};
GraphCapture capture_of(CUstream stream);

// Something that lives as long as a graph and its instances. From construction on, `release` is
// called exactly once, on a thread that must not call CUDA.
class GraphResource {
 public:
  GraphResource(void* resource, void (*release)(void*));
  GraphResource(const GraphResource&) = delete;
  GraphResource& operator=(const GraphResource&) = delete;
  ~GraphResource();

  void give_to(CUgraph graph);

 private:
  CUuserObject object_ = nullptr;
};

// Makes the `later` streams wait for the work now on the `earlier` ones.
void order_streams(std::span<const CUstream> earlier, std::span<const CUstream> later);

// Work on the CPU follows what the caller has queued on the stream, such as a copy of its input.
void wait_before_host_work(CUstream stream);
// Waits for a default stream, if the process uses a driver that is too old for anything more.
void wait_with_outdated_driver(CUstream stream);

}  // namespace cccl_c::cuda
