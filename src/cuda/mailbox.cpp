#include "cuda/mailbox.hpp"

#include <array>
#include <utility>

#include "cuda/context.hpp"
#include "cuda/memory.hpp"
#include "error/process.hpp"

namespace cccl_c::cuda {
namespace {

constinit ProcessMutex pool_mutex;

}  // namespace

struct Mailbox::Slot {
  cccl_rt::Report report;
  Slab* slab;
  Slot* next_free;
};

// Our own memory, pinned, rather than the driver's, which a device reset would take away.
struct alignas(4096) Mailbox::Slab {
  std::array<Slot, 128> slots;
  Slab* next;
};

constinit Mailbox::Slot* Mailbox::free_list = nullptr;

Mailbox::Mailbox() {
  static constinit Slab* slabs = nullptr;
  const std::lock_guard lock(pool_mutex);
  if (free_list == nullptr) {
    slabs = new Slab{.next = slabs};
    for (Slot& slot : slabs->slots) {
      slot.slab = slabs;
      slot.next_free = std::exchange(free_list, &slot);
    }
  }
  slot_ = std::exchange(free_list, free_list->next_free);
  slot_->report.what = 0;
}

Mailbox::~Mailbox() {
  const std::lock_guard lock(pool_mutex);
  slot_->next_free = std::exchange(free_list, slot_);
}

cccl_rt::Report* Mailbox::device_address() const {
  Memory memory = locate(slot_);
  if (memory.kind != Memory::pinned) {
    const OutsideCapture outside;
    const CUresult result = driver().cuMemHostRegister(
        slot_->slab, sizeof(Slab), CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
    if (result != CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED) check(result, "cuMemHostRegister");
    memory = locate(slot_);
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<cccl_rt::Report*>(memory.device_address);
}

bool Mailbox::has_mail() const {
  return __atomic_load_n(&slot_->report.what, __ATOMIC_ACQUIRE) != 0;
}

std::optional<cccl_rt::Report> Mailbox::collect() {
  if (!has_mail()) return std::nullopt;
  const cccl_rt::Report report = slot_->report;
  __atomic_store_n(&slot_->report.what, 0, __ATOMIC_RELEASE);
  return report;
}

}  // namespace cccl_c::cuda
