// Pinned host memory in which a kernel leaves the report of a failure. It outlives the caller's
// temporary storage, and the host reads it with no copy.
#pragma once

#include <functional>

#include "cuda/context.hpp"
#include "device/protocol.cuh"

namespace cccl_c::cuda {

// One empty report for the kernels of one context, from a pool that grows only when all are in use.
// It stays readable after that context is destroyed.
class Mailbox {
 public:
  explicit Mailbox(const ContextScope& scope);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  // Has the run report here. One with no temporary storage also gets its failure flag.
  void attach(cccl_rt::Run& run) const;

  // Null while the box is empty. Kernels leave a report alone until it is cleared.
  [[nodiscard]] const cccl_rt::Report* report() const;
  void clear();

  // Each box has a doorbell, which lies beside those of the others. So the host finds the boxes
  // whose runs have finished without reading them all.
  using Doorbell = uint8_t*;
  [[nodiscard]] Doorbell doorbell() const;
  // Rings once the work now on the stream is done. A capture records this too.
  void ring(CUstream stream) const;
  // Calls `answer` for each doorbell that has rung since, and again next time if that throws.
  static void answer_doorbells(const std::function<void(Doorbell)>& answer);

  struct Slab;

 private:
  bool take_from(Slab& slab, uint64_t context);

  Slab* slab_ = nullptr;
  uint8_t index_ = 0;
};

}  // namespace cccl_c::cuda
