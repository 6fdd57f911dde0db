// Reduce: blocks to a total for each part, and the parts' totals to the result.
#include <utility>

#include "cpu/folds.hpp"

namespace cccl_c::cpu {
namespace {

constexpr uint64_t kBlockBytes = 16 << 10;
// For an array that is read where it is, if the blocks cannot show in the result.
constexpr uint64_t kLongBlockBytes = 256 << 10;
constexpr uint64_t kFewestBlocksInPart = 8;
constexpr uint64_t kMostParts = 256;

Parts parts_of(uint64_t n, uint64_t size) {
  const uint64_t block = kBlockBytes / size;
  return {n, block * std::max(kFewestBlocksInPart, cccl_rt::ceil_div(n, block * kMostParts))};
}

void reduce_part(const Folding& job, uint64_t begin, uint64_t length, void* total) {
  const Combiner& fold = job.fold;
  const uint64_t room = kBlockBytes / fold.size;
  // Rows of an array are read where they are, even if they lie apart.
  const bool is_strided = fold.width != 1 && job.in.port.array_or(0, nullptr) != nullptr;
  const bool is_long = fold.is_exact && job.in.array_or(0, nullptr) != nullptr;
  const Parts blocks{length, fold.width != 1 ? std::max(room, Combiner::kRowsInGroup)
                             : is_long       ? kLongBlockBytes / fold.size
                                             : room};
  TileFrame frame;
  auto& values = frame.make<Buffer<Combiner::kRowsInGroup * sizeof(Value)>>();
  const auto reduce_block = [&](uint64_t block, void* result) {
    const uint64_t first = begin + blocks.begin(block);
    const uint64_t count = blocks.size(block);
    if (is_strided) {
      std::byte* rows = job.in.port.array_or(job.in.first + first * job.in.stride, nullptr);
      return job.segment.on_rows(first, first + count, [&] {
        fold.reduce_rows({rows, job.in.stride}, count, result);
      });
    }
    const std::byte* rows = job.in.view(first, count, values.data);
    job.segment.on_rows(first, first + count, [&] { fold.reduce(rows, count, result); });
  };
  if (length <= blocks.length) return reduce_block(0, total);

  // Totals of blocks are reduced as a block in turn, which keeps float sums accurate.
  auto& pending = frame.make<Buffer<kBlockBytes>>();
  uint64_t held = 0;
  job.segment.on_rows(begin, begin + length, [&] {
    for (uint64_t block = 0; block < blocks.count(); ++block) {
      if (held == room) fold.reduce(pending.data, std::exchange(held, 1), pending.data);
      reduce_block(block, fold.at(pending.data, held++));
    }
    fold.reduce(pending.data, held, total);
  });
}

// `total` is unset if there are no elements.
void finish(const Folding& job, void* total) {
  const uint64_t n = job.segment.length;
  if (job.init != nullptr) {
    Value init;  // the caller's may be unaligned
    job.fold.copy(n != 0 ? init.data : total, job.init);
    if (n != 0) job.segment.on_rows(0, n, [&] { job.fold.prepend(init.data, total); });
  }
  if (job.init != nullptr || n != 0) job.out.write(0, 1, total);
}

}  // namespace

size_t reduce_all_storage(uint64_t n, uint64_t size) {
  // Not the exact count, which can fall as n grows.
  const uint64_t shortest = parts_of(0, size).length;
  return limits::kAlignment + size * std::min(kMostParts, cccl_rt::ceil_div(n, shortest));
}

void reduce_all(const Folding& job, void* storage, TaskGroup& tasks) {
  const Combiner& fold = job.fold;
  const uint64_t n = job.segment.length;
  if (tasks.is_nested() || n == 0) {
    return tasks.once([&] {
      Value total;
      if (n != 0) reduce_part(job, 0, n, total.data);
      finish(job, total.data);
    });
  }
  const Parts parts = parts_of(n, fold.size);
  std::byte* totals = aligned(storage);
  tasks.for_each(parts.count(), [&](uint64_t part) {
    reduce_part(job, parts.begin(part), parts.size(part), fold.at(totals, part));
  });
  tasks.once([&] {
    job.segment.on_rows(0, n, [&] { fold.reduce(totals, parts.count(), totals); });
    finish(job, totals);
  });
}

}  // namespace cccl_c::cpu
