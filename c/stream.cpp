#include <cccl/c/stream.h>
#include <cccl/c/types.h>

#include <array>
#include <cstring>

#include "cuda/memory.hpp"
#include "cuda/scratch.hpp"
#include "cuda/stream_storage.hpp"
#include "error/slot.hpp"
#include "lifecycle/registry.hpp"
#include "model/host_memory.hpp"
#include "model/rules.hpp"

using namespace cccl_c;

struct cccl_workspace_t : cuda::Workspace {
  using Workspace::Workspace;
};

struct cccl_buffer_t : cuda::Buffer {
  using Buffer::Buffer;
};

namespace {

static_assert(CCCL_MAX_RESULT_BYTES <= cuda::PinnedPage::kBytes);

// A result is read at once, so its failure cannot be deferred.
class ImmediateFailures {
 public:
  ImmediateFailures() : callers_(cccl_set_check_mode(CCCL_CHECK_DEFAULT)) {
    if (callers_ != CCCL_CHECK_DEFAULT && callers_ != CCCL_CHECK_DEFERRED) {
      cccl_set_check_mode(callers_);
    }
  }
  ImmediateFailures(const ImmediateFailures&) = delete;
  ImmediateFailures& operator=(const ImmediateFailures&) = delete;
  ~ImmediateFailures() {
    if (callers_ == CCCL_CHECK_DEFERRED) cccl_set_check_mode(callers_);
  }

 private:
  cccl_check_mode_t callers_;
};

// One cccl_stream_run. Its own failures are thrown. Those of `run` are already in the slot, so
// they are passed on as statuses.
class ManagedRun {
 public:
  // A null scope stands for the CPU.
  ManagedRun(const cccl_stream_run_t& options, const cuda::ContextScope* scope)
      : options_(options), scope_(scope) {}

  cccl_status_t execute() {
    if (scope_ != nullptr && scope_->is_capturing()) return capture();
    if (options_.result_bytes == 0) return run_in_order(options_.wait);
    const ImmediateFailures immediate;
    return scope_ != nullptr ? run_into_pinned_page() : run_into_stack();
  }

 private:
  cccl_status_t call(void* storage) {
    if (options_.run == nullptr) return CCCL_SUCCESS;
    const cccl_status_t status =
        options_.run(options_.user_data, storage, &storage_bytes_, d_result_);
    // Only a size query sets the size, and never to 0.
    if (status != CCCL_SUCCESS || (storage_bytes_ != 0) == options_.needs_storage) return status;
    throw invalid("needs_storage", "is {}, but `run` {}", options_.needs_storage,
                  options_.needs_storage ? "gave no size" : "only answered a size query")
        .hint("set it for exactly those functions that take d_temp_storage");
  }

  cccl_status_t query_size() { return options_.needs_storage ? call(nullptr) : CCCL_SUCCESS; }

  cccl_status_t capture() {
    if (options_.result_bytes != 0) {
      throw invalid("result", "cannot reach the host while the stream is capturing a graph")
          .hint("write the result to GPU memory");
    }
    if (!options_.needs_storage) return call(nullptr);
    if (const cccl_status_t status = query_size(); status != CCCL_SUCCESS) return status;
    return call(cuda::Scratch(storage_bytes_, *scope_).data());
  }

  // Apart, so that other runs keep their small frame.
  [[gnu::noinline]] cccl_status_t run_into_stack() {
    alignas(128) std::array<char, CCCL_MAX_RESULT_BYTES> memory;
    d_result_ = std::memcpy(memory.data(), options_.result, options_.result_bytes);
    spare_stack_ = std::span(memory).subspan((options_.result_bytes + 127) / 128 * 128);
    const cccl_status_t status = run_in_order(options_.wait);
    std::memcpy(options_.result, d_result_, options_.result_bytes);
    return status;
  }

  cccl_status_t run_into_pinned_page() {
    cuda::PinnedPage page(*scope_);
    d_result_ = std::memcpy(page.data(), options_.result, options_.result_bytes);
    const cccl_status_t status = run_in_order(true);
    // A run that failed midway may have left a kernel that writes to the page.
    if (status == CCCL_SUCCESS ||
        cuda::driver().cuStreamSynchronize(options_.stream) == CUDA_SUCCESS) {
      std::memcpy(options_.result, d_result_, options_.result_bytes);
      page.put_back();
    }
    return status;
  }

  // Null if the caller has no allocator, or no memory.
  [[nodiscard]] void* callers_storage() const {
    if (options_.allocate == nullptr) return nullptr;
    return options_.allocate(options_.user_data, storage_bytes_);
  }

  void* provide_storage(cuda::Workspace& workspace) {
    const bool is_kept = workspace.keeps(storage_bytes_);
    if (is_kept && storage_bytes_ <= spare_stack_.size()) return spare_stack_.data();
    if (void* data = is_kept ? nullptr : callers_storage()) return data;
    try {
      storage_ = workspace.take(storage_bytes_, scope_);
      return storage_->data();
    } catch (const Error& error) {
      // An array library may have reserved most of the GPU for its own pool.
      const bool may_retry = is_kept && error.status() == CCCL_ERROR_OUT_OF_DEVICE_MEMORY;
      if (void* data = may_retry ? callers_storage() : nullptr) return data;
      throw;
    }
  }

  cccl_status_t run_in_order(bool wait) {
    if (const cccl_status_t status = query_size(); status != CCCL_SUCCESS) return status;
    cuda::Workspace keeps_nothing(0);
    cuda::Workspace& workspace =
        options_.workspace != nullptr ? *options_.workspace : keeps_nothing;
    // Before the streams are ordered, since the caller's memory may come from one of the others.
    void* const storage = options_.needs_storage ? provide_storage(workspace) : nullptr;

    const std::span own(&options_.stream, 1);
    const std::span others(options_.other_streams,
                           scope_ != nullptr ? options_.num_other_streams : 0);
    cuda::order_streams(others, own);
    const cccl_status_t status = call(storage);
    try {
      // Even a run that failed may have queued kernels.
      if (storage_) storage_->note_run(scope_);
      cuda::order_streams(own, others);
    } catch (const Error&) {
      if (status == CCCL_SUCCESS) throw;  // the run's own failure explains more
    }
    if (storage_ && workspace.keeps(storage_->size())) workspace.put_back(std::move(storage_));
    if (status != CCCL_SUCCESS || !wait) return status;
    return registry::is_zeroed(options_.build)
               ? cccl_synchronize(options_.stream)
               : cccl_synchronize_build(options_.build, options_.stream);
  }

  const cccl_stream_run_t& options_;
  const cuda::ContextScope* scope_;
  std::unique_ptr<cuda::Storage> storage_;
  size_t storage_bytes_ = 0;
  void* d_result_ = nullptr;
  std::span<char> spare_stack_;  // as storage, it saves a short run the trial of its pages
};

void require_writable(void* address, size_t size, const char* argument) {
  check_host_bytes(address, size, argument);
  cuda::check_on_host({.argument = argument, .data = address, .count = size, .written = true});
}

void check_options(const cccl_stream_run_t* options) {
  require_address(options, "options", "the address of a cccl_stream_run_t");
  if (options->result_bytes > CCCL_MAX_RESULT_BYTES) {
    throw invalid("result_bytes", "is {}, but the limit is {}", options->result_bytes,
                  CCCL_MAX_RESULT_BYTES)
        .hint("write a larger result to the target's memory");
  }
  if (options->result_bytes != 0) require_address(options->result, "result", "host memory to fill");
  if (options->num_other_streams == 0) return;
  require_address(options->other_streams, "other_streams", "an array of streams");
  for (cccl_stream_t stream : std::span(options->other_streams, options->num_other_streams)) {
    cuda::check_stream(stream);
  }
}

}  // namespace

cccl_status_t cccl_get_compute_capability(int device, int* cc) {
  return guard(__func__, [&] {
    require_address(cc, "cc", "the address of an int to fill");
    *cc = device == CCCL_DEVICE_HOST ? CCCL_CC_HOST : cuda::device_at(device).cc;
  });
}

cccl_status_t cccl_get_pointer_device(const void* pointer, int* device) {
  return guard(__func__, [&] {
    require_address(device, "device", "the address of an int to fill");
    const cuda::Memory memory = cuda::locate(pointer);
    if (memory.kind != cuda::Memory::unknown) {
      *device = std::max(memory.ordinal, 0);
      return;
    }
    const cuda::Device* current = cuda::current_device();
    *device = current != nullptr ? current->handle : 0;
  });
}

cccl_status_t cccl_stream_is_capturing(cccl_stream_t stream, bool* is_capturing) {
  return guard(__func__, [&] {
    require_address(is_capturing, "is_capturing", "the address of a bool to fill");
    *is_capturing = stream != nullptr &&
                    cuda::ContextScope(stream, cuda::driver().devices.front()).is_capturing();
  });
}

cccl_status_t cccl_stream_wait(cccl_stream_t stream) {
  return guard(__func__, [&] { cuda::wait_before_host_work(stream); });
}

cccl_status_t cccl_workspace_create(cccl_workspace_t** workspace, size_t max_kept_bytes) {
  return guard(__func__, [&] {
    require_address(workspace, "workspace", "the address of a pointer to fill");
    *workspace = nullptr;
    *workspace = new cccl_workspace_t(max_kept_bytes);
  });
}

void cccl_workspace_destroy(cccl_workspace_t* workspace) { delete workspace; }

cccl_status_t cccl_stream_run(const cccl_stream_run_t* options) {
  cccl_status_t run_status = CCCL_SUCCESS;
  const cccl_status_t own_status = guard(__func__, [&] {
    check_options(options);
    if (options->device == CCCL_DEVICE_HOST) {
      run_status = ManagedRun(*options, nullptr).execute();
      return;
    }
    const bool has_choice = cuda::driver().devices.size() > 1;
    const cuda::ContextScope scope(options->stream, cuda::device_at(options->device), has_choice);
    run_status = ManagedRun(*options, &scope).execute();
  });
  return own_status != CCCL_SUCCESS ? own_status : run_status;
}

cccl_status_t cccl_buffer_create(cccl_buffer_t** buffer, int device, size_t bytes,
                                 const void* contents) {
  return guard(__func__, [&] {
    require_address(buffer, "buffer", "the address of a pointer to fill");
    *buffer = nullptr;
    const bool fills = contents != nullptr && bytes != 0;
    if (fills) check_host_bytes(contents, bytes, "contents");
    auto made = std::make_unique<cccl_buffer_t>(cuda::device_at(device), bytes);
    if (fills) made->write(contents);
    *buffer = made.release();
  });
}

cccl_status_t cccl_buffer_data(const cccl_buffer_t* buffer, void** data) {
  return guard(__func__, [&] {
    require_address(buffer, "buffer", "what cccl_buffer_create gave");
    require_address(data, "data", "the address of a pointer to fill");
    *data = buffer->data();
  });
}

cccl_status_t cccl_buffer_read(const cccl_buffer_t* buffer, void* contents) {
  return guard(__func__, [&] {
    require_address(buffer, "buffer", "what cccl_buffer_create gave");
    if (buffer->size() == 0) return;
    require_writable(contents, buffer->size(), "contents");
    buffer->read(contents);
  });
}

void cccl_buffer_destroy(cccl_buffer_t* buffer) { delete buffer; }
