#include "cuda/mailbox.hpp"

#include <array>
#include <numeric>
#include <span>

#include "cuda/memory.hpp"
#include "error/error.hpp"
#include "error/process.hpp"

namespace cccl_c::cuda {

// Pinned memory ends with the context that pinned it, so a slab serves that context only. The
// memory is our own rather than the driver's, so that unread reports outlast it.
struct alignas(4096) Mailbox::Slab {
  static constexpr size_t kBoxes = 128;
  static constexpr uint64_t kNoContext = ~uint64_t{0};

  Slab() { std::iota(free.begin(), free.end(), 0); }

  [[nodiscard]] CUdeviceptr on_device(const void* member) const {
    return device_address +
           (static_cast<const char*>(member) - reinterpret_cast<const char*>(this));
  }

  std::array<uint64_t, kBoxes / 8> doorbells{};  // a byte each
  Slab* next = nullptr;
  std::atomic<uint64_t> context = kNoContext;
  std::atomic<CUdeviceptr> device_address = 0;
  std::atomic<CUdeviceptr> failure_flags = 0;  // device memory, where atomics are quick
  std::atomic<size_t> free_count = kBoxes;
  std::array<uint8_t, kBoxes> free{};
  std::array<cccl_rt::Report, kBoxes> reports{};
};

namespace {

using Slab = Mailbox::Slab;

constinit ProcessMutex mutex;                  // for the slabs' free boxes
constinit std::atomic<Slab*> slabs = nullptr;  // only ever grows
constinit Slab* last_used = nullptr;

void pin(Slab& slab, uint64_t context) {
  const OutsideCapture outside;
  const CUresult result = driver().cuMemHostRegister(
      &slab, sizeof slab, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
  check(result, "cuMemHostRegister");
  with_context(
      [&] {
        slab.device_address = locate(&slab).device_address;
        CUdeviceptr flags = 0;
        CCCL_C_CUDA(cuMemAlloc, &flags, Slab::kBoxes * sizeof(uint64_t));
        slab.failure_flags = flags;
      },
      [&](Error&) { driver().cuMemHostUnregister(&slab); });
  slab.context = context;
}

// Takes over the slab of a context that is gone, or else makes one.
void add_slab(uint64_t context) {
  for (Slab* slab = slabs; slab != nullptr; slab = slab->next) {
    uint64_t old = slab->context;
    if (old != context && old != Slab::kNoContext && slab->free_count > 0 &&
        locate(slab).kind != Memory::pinned &&
        slab->context.compare_exchange_strong(old, Slab::kNoContext)) {
      with_context([&] { pin(*slab, context); }, [&](Error&) { slab->context = old; });
      return;
    }
  }
  auto slab = std::make_unique<Slab>();
  pin(*slab, context);
  const std::lock_guard lock(mutex);
  slab->next = slabs;
  slabs = slab.release();
}

}  // namespace

Mailbox::Mailbox(const ContextScope& scope) {
  for (const uint64_t context = scope.context_id();; add_slab(context)) {
    const std::lock_guard lock(mutex);
    if (last_used != nullptr && take_from(*last_used, context)) return;
    for (last_used = slabs; last_used != nullptr; last_used = last_used->next) {
      if (take_from(*last_used, context)) return;
    }
  }
}

bool Mailbox::take_from(Slab& slab, uint64_t context) {
  if (slab.context != context || slab.free_count == 0) return false;
  slab_ = &slab;
  index_ = slab.free[--slab.free_count];
  clear();
  std::atomic_ref(*doorbell()).store(0, std::memory_order_relaxed);
  return true;
}

Mailbox::~Mailbox() {
  if (driver_in_use() == nullptr) return;  // a forked child may lack pinned pages
  const std::lock_guard lock(mutex);
  slab_->free[slab_->free_count++] = index_;
}

void Mailbox::attach(cccl_rt::Run& run) const {
  // NOLINTBEGIN(performance-no-int-to-ptr)
  run.report = reinterpret_cast<cccl_rt::Report*>(slab_->on_device(&slab_->reports[index_]));
  if (run.failed != nullptr) return;
  run.failed = reinterpret_cast<cccl_rt::u64*>(slab_->failure_flags + index_ * sizeof(uint64_t));
  // NOLINTEND(performance-no-int-to-ptr)
}

const cccl_rt::Report* Mailbox::report() const {
  cccl_rt::Report& report = slab_->reports[index_];
  return std::atomic_ref(report.what).load(std::memory_order_acquire) != 0 ? &report : nullptr;
}

void Mailbox::clear() {
  cccl_rt::Report& report = slab_->reports[index_];
  report.place = {};
  report.values.count = 0;
  std::atomic_ref(report.what).store(0, std::memory_order_release);
}

Mailbox::Doorbell Mailbox::doorbell() const {
  return reinterpret_cast<Doorbell>(slab_->doorbells.data()) + index_;
}

void Mailbox::ring(CUstream stream) const {
  CCCL_C_CUDA(cuMemsetD8Async, slab_->on_device(doorbell()), 1, 1, stream);
}

void Mailbox::answer_doorbells(const std::function<void(Doorbell)>& answer) {
  for (Slab* slab = slabs; slab != nullptr; slab = slab->next) {
    for (uint64_t& word : slab->doorbells) {
      if (std::atomic_ref(word).load(std::memory_order_relaxed) == 0) continue;
      for (uint8_t& doorbell : std::span(reinterpret_cast<Doorbell>(&word), sizeof word)) {
        // Cleared before the box is read, so that a later run rings again.
        const std::atomic_ref rung(doorbell);
        if (rung == 0) continue;
        rung = 0;
        try {
          answer(&doorbell);
        } catch (...) {
          rung = 1;
          throw;
        }
      }
    }
  }
}

}  // namespace cccl_c::cuda
