#include "cuda/scratch.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "cuda/stream.hpp"
#include "error/error.hpp"

namespace cccl_c::cuda {

// Whoever sets `is_taken` may use the other members. A block is never deleted, only emptied.
struct Scratch::Block {
  const uint64_t context;
  Block* next = nullptr;
  std::atomic<bool> is_taken = true;
  CUdeviceptr address = 0;
  size_t size = 0;
  Event last_use;
  std::optional<uint64_t> last_stream;
};

namespace {

using Block = Scratch::Block;

// Freed memory up to this size stays for the next call.
constexpr size_t kKeptScratchBytes = size_t{256} << 20;
constexpr size_t kSmallestBlockBytes = size_t{64} << 10;

CUmemoryPool pool_of(const Device& device) {
  static constinit std::array<std::atomic<CUmemoryPool>, 256> pools{};
  std::atomic<CUmemoryPool>& slot = pools.at(device.handle);
  if (slot != nullptr) return slot;

  const OutsideCapture outside;
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device.handle;
  CUmemoryPool pool = nullptr;
  CCCL_C_CUDA(cuMemPoolCreate, &pool, &properties);
  std::unique_ptr<CUmemPoolHandle_st, decltype(Api::cuMemPoolDestroy)> owner(
      pool, driver().cuMemPoolDestroy);
  cuuint64_t keep = kKeptScratchBytes;
  CCCL_C_CUDA(cuMemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
  CUmemoryPool none = nullptr;
  return slot.compare_exchange_strong(none, pool) ? owner.release() : none;
}

constinit std::atomic<Block*> blocks = nullptr;  // only ever grows

// A graph calls this too, from a thread that must not call CUDA.
void put_block_back(void* block) noexcept { static_cast<Block*>(block)->is_taken = false; }
using TakenBlock = std::unique_ptr<Block, decltype([](Block* block) { put_block_back(block); })>;

// The context's first idle block that `suits`, or null.
template <class Test>
TakenBlock take_idle_block(uint64_t context, Test suits) {
  for (Block* block = blocks; block != nullptr; block = block->next) {
    if (block->context != context || block->is_taken.exchange(true)) continue;
    if (TakenBlock taken(block); suits(*block)) return taken;
  }
  return nullptr;
}

void empty_block(Block& block) {
  block.last_use.wait();
  CCCL_C_CUDA(cuMemFree, block.address);
  block.size = 0;
}

// Returns an empty block, once the idle ones hold no more than `kept_bytes`.
TakenBlock make_room(uint64_t context, size_t kept_bytes) {
  take_idle_block(context, [&](Block& block) {
    if (block.size > kept_bytes) empty_block(block);
    kept_bytes -= block.size;
    return false;
  });
  if (TakenBlock empty = take_idle_block(context, [](Block& block) { return block.size == 0; })) {
    return empty;
  }
  auto* const made = new Block{.context = context, .next = blocks};
  while (!blocks.compare_exchange_weak(made->next, made)) {
  }
  return TakenBlock(made);
}

// `stream` is the id of the stream that will use it, unless that is capturing.
TakenBlock take_block(size_t bytes, uint64_t context, std::optional<uint64_t> stream) {
  const size_t size =
      bytes > kKeptScratchBytes ? bytes : std::bit_ceil(std::max(bytes, kSmallestBlockBytes));
  TakenBlock block = take_idle_block(context, [&](const Block& idle) {
    return idle.size == size &&
           ((stream && idle.last_stream == stream) || idle.last_use.is_complete());
  });
  if (!block) {
    block = make_room(context, kKeptScratchBytes);
    if (driver().cuMemAlloc(&block->address, size) != CUDA_SUCCESS) {
      make_room(context, 0);
      CCCL_C_CUDA(cuMemAlloc, &block->address, size);
    }
    block->size = size;
  }
  block->last_stream = stream;
  return block;
}

}  // namespace

Scratch::Scratch(size_t bytes, const ContextScope& scope) : stream_(scope.stream()) {
  const auto allocate = [&] {
    if (scope.device().has_memory_pools) {
      CCCL_C_CUDA(cuMemAllocFromPoolAsync, &address_, bytes, pool_of(scope.device()), *stream_);
      return;
    }
    const OutsideCapture outside;
    const bool is_capturing = scope.is_capturing();
    TakenBlock block = take_block(bytes, scope.context_id(),
                                  is_capturing ? std::nullopt : std::optional(stream_id(*stream_)));
    address_ = block->address;
    if (!is_capturing) {
      block_ = block.release();
      return;
    }
    const CUgraph graph = capture_of(*stream_).graph;
    GraphResource resource(block.get(), put_block_back);
    std::ignore = block.release();
    resource.give_to(graph);
    stream_.reset();
  };
  with_context(allocate, [&](Error& error) {
    error.edit([&](ErrorDetails& details) {
      details.message.insert(0, fmt::format("for {} bytes of temporary storage, ", bytes));
    });
  });
}

Scratch::~Scratch() {
  if (!stream_) return;
  if (block_ == nullptr) {
    const auto release = driver_in_use()->cuMemFreeAsync;
    if (release(address_, *stream_) != CUDA_SUCCESS) release(address_, *stream_);
    return;
  }
  try {
    const OutsideCapture outside;
    block_->last_stream = stream_id(*stream_);
    block_->last_use.record(*stream_);
    const TakenBlock block(block_);
    if (block->size > kKeptScratchBytes) empty_block(*block);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost block is the safe side
  }
}

}  // namespace cccl_c::cuda
