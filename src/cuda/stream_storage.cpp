#include "cuda/stream_storage.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "error/process.hpp"
#include "model/rules.hpp"

namespace cccl_c::cuda {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;

void* allocate_on_host(size_t bytes) {
  void* data = nullptr;
  const bool is_huge = bytes >= 2 * kHugePageBytes;
  if (posix_memalign(&data, is_huge ? kHugePageBytes : alignof(std::max_align_t), bytes) != 0) {
    throw Error(CCCL_ERROR_OUT_OF_HOST_MEMORY, "no memory for {} bytes of temporary storage", bytes)
        .hint("free some memory, or work on fewer items at a time");
  }
  if (is_huge) madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

bool is_legacy_stream(CUstream stream) { return stream == nullptr || stream == CU_STREAM_LEGACY; }

}  // namespace

Storage::Storage(size_t bytes, const ContextScope* scope) : size_(bytes) {
  if (scope == nullptr) {
    data_ = allocate_on_host(bytes);
    return;
  }
  const OutsideCapture outside;
  device_ = &scope->device();
  context_id_ = scope->context_id();
  stream_id_ = stream_id(scope->stream());
  is_on_legacy_stream_ = is_legacy_stream(scope->stream());
  last_run_.emplace();
  data_ = on_device_.emplace(bytes, *scope).data();
  note_run(scope);  // the allocation is in stream order too
  on_device_->free_on(std::nullopt);
}

Storage::~Storage() {
  if (device_ == nullptr) {
    std::free(data_);
    return;
  }
  try {
    free_on_device();
  } catch (const std::exception&) {
    // The context may be gone, or this a forked child. Losing the memory is the safe side.
    last_run_->abandon();
  }
}

void Storage::free_on_device() {
  const OutsideCapture outside;
  const ContextScope scope(nullptr, *device_, true);
  if (scope.context_id() != context_id_) {
    last_run_->abandon();
    return;
  }
  const auto free_on = [&](CUstream stream) {
    on_device_->free_on(stream);
    on_device_.reset();
  };
  if (is_on_legacy_stream_) {
    // The query throws while a blocking stream is capturing, whose capture the free would end.
    if (!scope.is_capturing()) free_on(nullptr);
    return;
  }
  const OwnedStream stream = make_stream();
  last_run_->hold(stream.get());
  free_on(stream.get());
}

bool Storage::claim(const ContextScope* scope) {
  if (scope == nullptr || device_ == nullptr) return scope == nullptr && device_ == nullptr;
  if (scope->context_id() != context_id_) return false;
  if (is_on_legacy_stream_) return is_legacy_stream(scope->stream());
  const uint64_t id = stream_id(scope->stream());
  if (id == stream_id_) return true;
  if (!last_run_->is_complete()) return false;
  stream_id_ = id;
  is_on_legacy_stream_ = is_legacy_stream(scope->stream());
  return true;
}

void Storage::note_run(const ContextScope* scope) {
  if (scope != nullptr && !is_on_legacy_stream_) last_run_->record(scope->stream());
}

std::unique_ptr<Storage> Workspace::take(size_t bytes, const ContextScope* scope) {
  std::unique_ptr<Storage> storage(idle_.exchange(nullptr));
  if (storage && storage->size() >= bytes && storage->claim(scope)) return storage;
  storage.reset();  // so that the old and the new need not fit side by side
  // Some slack, so that a length which creeps up does not allocate at every run.
  constexpr size_t kLeastSlack = 4096;
  const size_t slack =
      keeps(bytes) ? std::min(kLeastSlack + bytes / 8, max_kept_bytes_ - bytes) : 0;
  return std::make_unique<Storage>(bytes + slack, scope);
}

struct PinnedPage::Page {
  void* data = nullptr;
  uint64_t context_id = 0;
  Page* next = nullptr;
};

namespace {

constinit ProcessMutex page_mutex;
constinit PinnedPage::Page* idle_pages = nullptr;

}  // namespace

PinnedPage::PinnedPage(const ContextScope& scope) {
  const uint64_t context_id = scope.context_id();
  {
    const std::lock_guard lock(page_mutex);
    for (Page** link = &idle_pages; *link != nullptr; link = &(*link)->next) {
      if ((*link)->context_id != context_id) continue;
      page_ = std::exchange(*link, (*link)->next);
      return;
    }
  }
  const OutsideCapture outside;
  auto page = std::make_unique<Page>(Page{.context_id = context_id});
  CCCL_C_CUDA(cuMemHostAlloc, &page->data, kBytes,
              CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  page_ = page.release();
}

void* PinnedPage::data() const { return page_->data; }

void PinnedPage::put_back() {
  const std::lock_guard lock(page_mutex);
  page_->next = idle_pages;
  idle_pages = std::exchange(page_, nullptr);
}

Buffer::Buffer(const Device& device, size_t bytes) : device_(device), size_(bytes) {
  const ContextScope scope(nullptr, device, true);
  CCCL_C_CUDA(cuMemAlloc, &address_, std::max<size_t>(bytes, 1));
  with_context([&] { id_ = allocation_id(); }, [&](Error&) { driver().cuMemFree(address_); });
}

Buffer::~Buffer() {
  try {
    if (allocation_id() != id_) return;
    const ContextScope scope(nullptr, device_, true);
    CCCL_C_CUDA(cuMemFree, address_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a destructor cannot report
  }
}

// Never reused in a process, and 0 where the address is in no allocation.
uint64_t Buffer::allocation_id() const {
  unsigned long long id = 0;
  void* value = &id;
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  CCCL_C_CUDA(cuPointerGetAttributes, 1, &attribute, &value, address_);
  return id;
}

void* Buffer::data() const {
  if (allocation_id() != id_) {
    throw invalid("buffer", "was freed when its GPU was reset").hint("compute its contents again");
  }
  return reinterpret_cast<void*>(address_);
}

void Buffer::read(void* contents) const {
  const auto address = reinterpret_cast<CUdeviceptr>(data());
  const ContextScope scope(nullptr, device_, true);
  check(driver().cuCtxSynchronize(), "cuCtxSynchronize");
  CCCL_C_CUDA(cuMemcpyDtoHAsync, contents, address, size_, nullptr);
  CCCL_C_CUDA(cuStreamSynchronize, nullptr);
}

void Buffer::write(const void* contents) const {
  const auto address = reinterpret_cast<CUdeviceptr>(data());
  const ContextScope scope(nullptr, device_, true);
  CCCL_C_CUDA(cuMemcpyHtoDAsync, address, contents, size_, nullptr);
  CCCL_C_CUDA(cuStreamSynchronize, nullptr);
}

}  // namespace cccl_c::cuda
