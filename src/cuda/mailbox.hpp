// Pinned host memory in which a kernel leaves the report of a failure. It outlives the caller's
// temporary storage, and the host reads it with no copy.
#pragma once

#include <optional>

#include "kernels/report.cuh"

namespace cccl_c::cuda {

// One empty report from a process-wide pool, which grows only when all are in use.
class Mailbox {
 public:
  Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  // For kernels in the current context.
  [[nodiscard]] cccl_rt::Report* device_address() const;

  [[nodiscard]] bool has_mail() const;
  // Empties the box.
  std::optional<cccl_rt::Report> collect();

 private:
  struct Slab;
  struct Slot;
  Slot* slot_ = nullptr;

  static Slot* free_list;
};

}  // namespace cccl_c::cuda
