#include "launch/compaction.hpp"

#include <algorithm>

namespace cccl_c {
namespace {

using cccl_rt::ceil_div;

// Measured on an H100. These decide the order in which values are folded, and so the bits of a
// float result, so they are the same for all architectures.
constexpr uint64_t kThreads = 256;
constexpr uint64_t kSharedBytes = 44 << 10;  // five blocks fit on an SM
constexpr uint64_t kMinBlocks = 4;
constexpr uint64_t kSmallTiles = 512;  // a tile stays short until there would be more than this
constexpr uint64_t kThreadsInShortTile = 64;
// Each warp keeps a total in shared memory, so wide totals get few warps.
constexpr uint64_t kWideTotalBytes = 256;
constexpr uint64_t kWideThreads = 64;

// Whether threads whose rows lie this far apart read them in wide words from different banks.
bool suits_banks(uint64_t size, uint64_t items) {
  const uint64_t row = size * items;
  return 16 % size != 0 || (row % 8 == 0 && row % 64 != 0);
}

}  // namespace

CompactionLaunch::Tuning CompactionLaunch::tune_for(std::initializer_list<Column> columns,
                                                    uint64_t total_bytes) {
  uint64_t bytes = sizeof(uint16_t);  // its entry in the list
  for (const Column& column : columns) bytes += column.size;
  uint64_t threads = total_bytes > kWideTotalBytes ? kWideThreads : kThreads;
  uint64_t capacity = how_many(bytes, kSharedBytes - (threads / 32 + 2) * total_bytes);
  const uint64_t most_items = std::min<uint64_t>(how_many(threads, capacity), 32);
  uint64_t items = most_items;
  const auto suits = [&](const Column& column) {
    return !column.is_visited || suits_banks(column.size, items);
  };
  while (2 * items > most_items && !std::ranges::all_of(columns, suits)) --items;
  if (2 * items <= most_items) items = most_items;
  uint64_t min_blocks = bytes <= 64 ? kMinBlocks : 1;
  if (const char* set = getenv("CCCL_TUNE")) {
    sscanf(set, "%lu,%lu,%lu", &threads, &items, &min_blocks);
    capacity = 1 << 20;
  }  // TEMPORARY
  return {.threads = threads,
          .items = items,
          .tile = std::min(threads * items, capacity),
          .min_blocks = min_blocks,
          .total_bytes = total_bytes};
}

std::string CompactionLaunch::source_for(const Tuning& tuning, std::string_view file) {
  return kernel_source({{"kThreads", tuning.threads},
                        {"kItems", tuning.items},
                        {"kTile", tuning.tile},
                        {"kMinBlocks", tuning.min_blocks}},
                       {file});
}

uint64_t CompactionLaunch::step() const { return kThreadsInShortTile * tuning_.items; }

CompactionLaunch::CompactionLaunch(const Image& /*image*/, const Tuning& tuning, uint64_t n,
                                   Arena& arena)
    : tuning_(tuning),
      cells_(take_look_back(
          arena, tuning.total_bytes,
          std::max(std::min(ceil_div(n, step()), kSmallTiles), ceil_div(n, tuning.tile)))),
      cells_end_(arena.end()) {}

void CompactionLaunch::launch(Launcher& launcher) const {
  const Call& call = launcher.call();
  // With no items, one block still writes the counts.
  const uint64_t n = std::max<uint64_t>(call.n, 1);
  const uint64_t tile = std::min(ceil_div(n, step() * kSmallTiles) * step(), tuning_.tile);
  cccl_rt::CompactionArgs args{.cells = cells_, .tile = static_cast<uint32_t>(tile)};
  std::ranges::copy(call.limits, args.limits);
  if (n > tile) launcher.forget_stamps(cells_.tiles, cells_end_);
  launcher.launch_with_all(ceil_div(n, tile), tuning_.threads, &args);
}

}  // namespace cccl_c
