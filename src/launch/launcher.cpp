#include "launch/launcher.hpp"

#include <sys/random.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>

#include "error/error.hpp"
#include "model/limits.hpp"

namespace cccl_c {
namespace {

// The bytes of a parameter that the kernel does not read.
constexpr std::array<char, limits::kElementBytes> kUnused{};

const void* or_unused(const void* bytes) { return bytes != nullptr ? bytes : kUnused.data(); }

// The Run, a struct of arguments, and the initial value.
constexpr size_t kMostParameters = 3 + kMostOperators + kMostIterators;

}  // namespace

Launcher::Launcher(const Image& image, const cuda::Module& module, const cuda::Device& device,
                   const Call& call, const cccl_rt::Run& run, bool capturing)
    : image_(image),
      module_(module),
      device_(device),
      call_(call),
      run_(run),
      capturing_(capturing) {}

const void* Launcher::op(Slot slot) const { return or_unused(call_.operators.at(slot)); }

const void* Launcher::iterator(Slot slot) const {
  if (slot >= image_.spec().iterators.size()) return kUnused.data();
  void* const& address = call_.iterators.at(slot);
  return image_.spec().iterators[slot].custom ? or_unused(address)
                                              : static_cast<const void*>(&address);
}

const void* Launcher::init() const {
  return or_unused(image_.spec().init_kind == CCCL_VALUE_INIT ? call_.init : nullptr);
}

void Launcher::zero(void* begin, void* end) const {
  CCCL_C_CUDA(cuMemsetD8Async, reinterpret_cast<CUdeviceptr>(begin), 0,
              static_cast<char*>(end) - static_cast<char*>(begin), call_.stream);
}

// Adjacent pieces of the arena share one node of the graph.
void Launcher::forget_stamps(void* begin, void* end) {
  if (!capturing_) return;
  const auto gap = reinterpret_cast<uintptr_t>(begin) - reinterpret_cast<uintptr_t>(stamps_.second);
  if (gap >= Arena::kAlignment) {
    clear_stamps();
    stamps_.first = static_cast<char*>(begin);
  }
  stamps_.second = static_cast<char*>(end);
}

void Launcher::clear_stamps() {
  const auto [begin, end] = std::exchange(stamps_, {});
  if (begin != end) zero(begin, end);
}

void Launcher::launch(size_t kernel, uint64_t blocks, uint32_t threads,
                      std::initializer_list<const void*> parameters) {
  enqueue(kernel, blocks, threads, parameters);
}

void Launcher::launch_with_all(uint64_t blocks, uint32_t threads, const void* args, size_t kernel) {
  const Spec& spec = image_.spec();
  std::array<const void*, kMostParameters> all{};
  size_t count = 0;
  if (args != nullptr) all.at(count++) = args;
  for (const Slot slot : slots_of(spec.operators)) all.at(count++) = op(slot);
  for (const Slot slot : slots_of(spec.iterators)) all.at(count++) = iterator(slot);
  if (spec.description->takes_init) all.at(count++) = init();
  enqueue(kernel, blocks, threads, {all.data(), count});
}

void Launcher::enqueue(size_t kernel, uint64_t blocks, uint32_t threads,
                       std::span<const void* const> parameters) {
  if (blocks > INT32_MAX) {
    throw Error(CCCL_ERROR_UNSUPPORTED, "num_items is {}, which needs more blocks than a grid has",
                call_.n)
        .argument("num_items")
        .hint("split the job into parts");
  }
  clear_stamps();
  std::array<const void*, kMostParameters> all{&run_};
  for (size_t i = 0; i < parameters.size(); ++i) all.at(1 + i) = parameters[i];

  CUlaunchAttribute overlap{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  overlap.value.programmaticStreamSerializationAllowed = 1;
  const bool overlaps =
      std::exchange(has_launched_, true) && image_.recipe.cc >= 90 && !image_.portable;
  const CUlaunchConfig config{.gridDimX = static_cast<unsigned>(blocks),
                              .gridDimY = 1,
                              .gridDimZ = 1,
                              .blockDimX = threads,
                              .blockDimY = 1,
                              .blockDimZ = 1,
                              .hStream = call_.stream,
                              .attrs = &overlap,
                              .numAttrs = overlaps ? 1U : 0U};
  CCCL_C_CUDA(cuLaunchKernelEx, &config, module_.kernel(kernel), const_cast<void**>(all.data()),
              nullptr);
}

uint64_t fresh_nonce() {
  static std::atomic<uint64_t> next = [] {
    uint64_t seed = 0;
    if (getentropy(&seed, sizeof seed) != 0) {
      seed = std::chrono::steady_clock::now().time_since_epoch().count() * 0xD1342543DE82EF95;
    }
    return seed & ~uint64_t{1};
  }();
  // Twice an odd number, so every even value comes up before any repeats.
  return next.fetch_add(0x9E3779B97F4A7C16, std::memory_order_relaxed);
}

}  // namespace cccl_c
