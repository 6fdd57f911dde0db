#include "launch/columns.hpp"

#include <algorithm>

#include "launch/backend.hpp"

namespace cccl_c {

using cccl_rt::ceil_div;

ColumnLevels::ColumnLevels(const Spec& spec, const Call& call, uint64_t uncut_from, Arena& arena) {
  constexpr uint64_t kShortestChunk = 64;
  const uint64_t size = spec.init.size;
  const uint64_t columns = call.shape.count;
  const uint64_t most_totals = std::min<uint64_t>(1 << 20, (16 << 20) / size);
  // Each level has at most a 32nd of the totals of the one before.
  const uint64_t first_totals = std::min(most_totals, call.n / (kShortestChunk / 2));
  char* next = arena.take<char>((first_totals + first_totals / 16) * size);
  if (columns == 0 || call.storage == nullptr) return;

  void* values = nullptr;
  for (uint64_t length = call.shape.length;;) {
    const uint64_t most_chunks = columns < uncut_from ? how_many(columns, most_totals) : 1;
    const uint64_t chunk = std::max(ceil_div(length, most_chunks), kShortestChunk);
    const uint64_t chunks = std::max<uint64_t>(ceil_div(length, chunk), 1);
    levels_.at(count_++) = {.values = values,
                            .totals = chunks > 1 ? next : nullptr,
                            .length = length,
                            .inner = call.shape.inner,
                            .chunk = chunk,
                            .chunks = chunks,
                            .threads = columns * chunks,
                            .input_length = call.shape.length};
    if (chunks == 1) return;
    values = std::exchange(next, next + columns * chunks * size);
    length = chunks;
  }
}

void ColumnLevels::launch(Launcher& launcher, size_t kernel, const cccl_rt::ColumnArgs& level) {
  launcher.launch_with_all(ceil_div<uint64_t>(level.threads, cccl_rt::kColumnThreads),
                           cccl_rt::kColumnThreads, &level, kernel);
}

}  // namespace cccl_c
