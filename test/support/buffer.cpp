#include "support/buffer.hpp"

#include <cuda_runtime_api.h>

#include <array>
#include <new>
#include <stdexcept>

#include "support/text.hpp"

namespace cccl_test {
namespace {

constexpr size_t kGuard = 256;

}  // namespace

Buffer::Buffer(Target target, size_t size, size_t offset, uint8_t fill)
    : target_(target),
      start_(kGuard + offset),
      size_(size),
      fill_(fill),
      memory_(nullptr, {target}) {
  const size_t total = start_ + size + kGuard;
  if (target == Target::cpu) {
    memory_.reset(static_cast<uint8_t*>(operator new (total, std::align_val_t{kGuard})));
    std::memset(memory_.get(), fill, total);
    return;
  }
  void* memory = nullptr;
  must_cuda(cudaMalloc(&memory, total));
  memory_.reset(static_cast<uint8_t*>(memory));
  must_cuda(cudaMemset(memory, fill, total));
  must_cuda(cudaStreamSynchronize(nullptr));
}

Buffer::Buffer(Target target, ByteView contents, size_t offset)
    : Buffer(target, contents.size(), offset) {
  write(contents);
}

void Buffer::Free::operator()(uint8_t* memory) const {
  if (target == Target::cpu) {
    operator delete (memory, std::align_val_t{kGuard});
  } else {
    cudaFree(memory);
  }
}

void Buffer::copy(void* to, const void* from, size_t size) const {
  if (size == 0) return;
  if (target_ == Target::cpu) {
    std::memcpy(to, from, size);
  } else {
    must_cuda(cudaMemcpy(to, from, size, cudaMemcpyDefault));
  }
}

void Buffer::write(ByteView contents, size_t at) const {
  copy(data() + at, contents.data(), contents.size());
  // A copy from pageable memory may return before it has arrived.
  if (target_ == Target::gpu) must_cuda(cudaStreamSynchronize(nullptr));
}

void Buffer::read(void* into, size_t at, size_t size) const { copy(into, data() + at, size); }

Bytes Buffer::read() const { return read_as<uint8_t>(); }

void Buffer::check_guards() const {
  for (const auto from : {-static_cast<ptrdiff_t>(kGuard), static_cast<ptrdiff_t>(size_)}) {
    std::array<uint8_t, kGuard> guard{};
    copy(guard.data(), data() + from, kGuard);
    for (size_t i = 0; i < kGuard; ++i) {
      if (guard[i] == fill_) continue;
      throw std::runtime_error(fill_in("a write out of bounds: byte $0 of a buffer of $1 bytes",
                                       {from + static_cast<ptrdiff_t>(i), size_}));
    }
  }
}

}  // namespace cccl_test
