// Reduce: blocks to a total for each part, and the parts' totals to the result.
#include "algorithms/reduce/reduce.hpp"
#include "cpu/combiner.hpp"
#include "cpu/task_group.hpp"

namespace cccl_c::reduce {
namespace {

using namespace cpu;

constexpr uint64_t kBlockBytes = 16 << 10;
constexpr uint64_t kFewestBlocksInPart = 8;
constexpr uint64_t kMostParts = 256;

Parts parts_of(uint64_t n, uint64_t size) {
  const uint64_t block = kBlockBytes / size;
  return {n, block * std::max(kFewestBlocksInPart, cccl_rt::ceil_div(n, block * kMostParts))};
}

}  // namespace

size_t cpu_storage(const Spec& spec, const Call& call) {
  const uint64_t n = call.n;
  // Not the exact count, which can fall as n grows: storage for n must do for fewer.
  const uint64_t size = spec.init.size;
  const uint64_t shortest = parts_of(0, size).length;
  return limits::kAlignment + size * std::min(kMostParts, cccl_rt::ceil_div(n, shortest));
}

void run_on_cpu(const Code& code, const Call& call) {
  const Combiner fold(code, call, 0);
  const uint64_t size = fold.size;
  const Port in(code, call, kIn);
  const Port out(code, call, kOut);
  const Parts parts = parts_of(call.n, size);
  std::byte* totals = aligned(call.storage);
  TaskGroup tasks(code, call, call.n * size);

  tasks.for_each(parts.count(), [&](uint64_t part) {
    Buffer<kBlockBytes> values;
    // Totals of blocks are reduced as a block in turn, which keeps float sums accurate.
    Buffer<kBlockBytes> pending;
    uint64_t held = 0;
    const Parts blocks{parts.size(part), kBlockBytes / size};
    for (uint64_t block = 0; block < blocks.count(); ++block) {
      if (held == blocks.length) fold.reduce(pending.data, std::exchange(held, 1), pending.data);
      const uint64_t count = blocks.size(block);
      fold.reduce(in.view(parts.begin(part) + blocks.begin(block), count, values.data), count,
                  element(pending.data, held++, size));
    }
    fold.reduce(pending.data, held, element(totals, part, size));
  });

  tasks.once([&] {
    Value init;
    std::memcpy(init.data, call.init, size);
    if (call.n == 0) return out.write(0, 1, init.data);
    fold.reduce(totals, parts.count(), totals);
    fold.prepend(init.data, totals, 1);
    out.write(0, 1, totals);
  });
}

}  // namespace cccl_c::reduce
