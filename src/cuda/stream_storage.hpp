// Memory that outlasts one run: temporary storage, pinned results, and callers' buffers.
#pragma once

#include <atomic>
#include <optional>

#include "cuda/scratch.hpp"
#include "cuda/stream.hpp"

namespace cccl_c::cuda {

// Temporary storage for one run at a time. A null scope stands for the CPU.
class Storage {
 public:
  Storage(size_t bytes, const ContextScope* scope);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  // Frees it after its last run, without waiting.
  ~Storage();

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }

  // Claims it for the scope's stream, unless it is elsewhere or another stream may still use it.
  bool claim(const ContextScope* scope);
  // After a run has been queued on the stream that claimed it.
  void note_run(const ContextScope* scope);

 private:
  void free_on_device();

  void* data_ = nullptr;
  size_t size_;
  const Device* device_ = nullptr;
  uint64_t context_id_ = 0;
  uint64_t stream_id_ = 0;
  // Other streams may be destroyed at any time, so each run on one records last_run_. The legacy
  // stream stays, which saves its runs that cost.
  bool is_on_legacy_stream_ = false;
  std::optional<Event> last_run_;
  std::optional<Scratch> on_device_;
};

// Holds one idle Storage. A thread that finds none, or one that does not suit, makes its own.
class Workspace {
 public:
  explicit Workspace(size_t max_kept_bytes) : max_kept_bytes_(max_kept_bytes) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { delete idle_.load(); }

  [[nodiscard]] bool keeps(size_t bytes) const { return bytes <= max_kept_bytes_; }
  std::unique_ptr<Storage> take(size_t bytes, const ContextScope* scope);
  void put_back(std::unique_ptr<Storage> storage) { delete idle_.exchange(storage.release()); }

 private:
  size_t max_kept_bytes_;
  std::atomic<Storage*> idle_ = nullptr;
};

// A page that kernels write and the host reads, which saves a result its copy. Pages are pooled
// by context and never freed, since that would wait for the whole GPU.
class PinnedPage {
 public:
  static constexpr size_t kBytes = 4096;

  explicit PinnedPage(const ContextScope& scope);

  [[nodiscard]] void* data() const;
  // Call it only once no kernel can write to the page. Otherwise the page is lost, which is safe.
  void put_back();

  struct Page;

 private:
  Page* page_ = nullptr;
};

// An allocation that a reset of its device ends. Its address may then be handed out again.
class Buffer {
 public:
  Buffer(const Device& device, size_t bytes);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  [[nodiscard]] size_t size() const { return size_; }
  // These refuse a buffer that a reset has freed.
  [[nodiscard]] void* data() const;
  void read(void* contents) const;
  void write(const void* contents) const;

 private:
  [[nodiscard]] uint64_t allocation_id() const;

  const Device& device_;
  size_t size_;
  CUdeviceptr address_ = 0;
  uint64_t id_ = 0;
};

}  // namespace cccl_c::cuda
