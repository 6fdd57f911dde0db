// Reduce: blocks to a total for each part, and the parts' totals to the result.
#include "cpu/algorithms.hpp"

namespace cccl_c::host {
namespace {

constexpr uint64_t kBlockBytes = 16 << 10;
constexpr uint64_t kFewestBlocksInPart = 8;
constexpr uint64_t kMostParts = 256;

Parts parts_of(uint64_t n, uint64_t size) {
  const uint64_t block = kBlockBytes / size;
  return {n, block * std::max(kFewestBlocksInPart, cccl_rt::ceil_div(n, block * kMostParts))};
}

}  // namespace

size_t reduce_storage(const Spec& spec, uint64_t n) {
  // Not the exact count, which can fall as n grows: storage for n must do for fewer.
  const uint64_t size = spec.operand.size;
  const uint64_t shortest = parts_of(0, size).length;
  return limits::kAlignment + size * std::min(kMostParts, cccl_rt::ceil_div(n, shortest));
}

void reduce(const Code& code, const Call& call) {
  const Spec& spec = code.spec;
  const rt::FoldLeaves& fold = code.leaves.fold;
  const void* state = code.state(call);
  const uint64_t size = spec.operand.size;
  const Port in(spec.data.in, call.in, code.leaves.read, spec.operand);
  const Port out(spec.data.out, call.out, code.leaves.write, spec.operand);
  const Parts parts = parts_of(call.n, size);
  std::byte* totals = aligned(call.storage);
  Crew crew(spec, code.throwers, call.n * size, Aftermath::output_incomplete);

  crew.for_each(parts.count(), [&](uint64_t part) {
    Buffer<kBlockBytes> values;
    // Totals of blocks are reduced as a block in turn, which keeps float sums accurate.
    Buffer<kBlockBytes> pending;
    uint64_t held = 0;
    const Parts blocks{parts.size(part), kBlockBytes / size};
    for (uint64_t block = 0; block < blocks.count(); ++block) {
      if (held == blocks.length)
        fold.reduce(state, pending.data, std::exchange(held, 1), pending.data);
      const uint64_t count = blocks.size(block);
      fold.reduce(state, in.view(parts.begin(part) + blocks.begin(block), count, values.data),
                  count, element(pending.data, held++, size));
    }
    fold.reduce(state, pending.data, held, element(totals, part, size));
  });

  crew.once([&] {
    Value init;
    std::memcpy(init.data, call.init, size);
    if (call.n == 0) return out.write(0, 1, init.data);
    fold.reduce(state, totals, parts.count(), totals);
    fold.prepend(state, init.data, totals, 1);
    out.write(0, 1, totals);
  });
}

}  // namespace cccl_c::host
