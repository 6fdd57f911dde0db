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
  // For an event that ended with its context, and must not be destroyed.
  void abandon() { std::ignore = event_.release(); }

 private:
  struct Destroy {
    void operator()(CUevent event) const noexcept;
  };
  std::unique_ptr<CUevent_st, Destroy> event_;
};

// Makes the `later` streams wait for the work now on the `earlier` ones.
void order_streams(std::span<const CUstream> earlier, std::span<const CUstream> later);

// Work on the CPU follows what the caller has queued on the stream, such as a copy of its input.
void wait_before_host_work(CUstream stream);

}  // namespace cccl_c::cuda
