#include "launch/compaction.hpp"

#include <algorithm>

namespace cccl_c {
namespace {

using cccl_rt::ceil_div;

// Measured on an H100 and an H200. These decide the order in which values are folded, and so the
// bits of a float result, so they are the same for all architectures.
constexpr uint64_t kMostThreads = 256;
constexpr uint64_t kLeastThreads = 160;  // the look-back has work for five warps
constexpr uint64_t kMostItems = 28;
constexpr uint64_t kSharedBytes = 44 << 10;  // five blocks fit on an SM
constexpr uint64_t kMinBlocks = 4;
constexpr uint64_t kSmallTiles = 512;  // a tile stays short until there would be more than this
constexpr uint64_t kThreadsInShortTile = 64;

// Whether threads with this many adjacent elements read them in wide words, and list them, with
// no more than two on a bank of shared memory.
bool suits_banks(uint64_t size, uint64_t items) {
  const uint64_t row = size * items;
  return items % 8 != 0 &&
         (16 % size != 0 || (row % std::min<uint64_t>(4 * size, 16) == 0 && row % 64 != 0));
}

}  // namespace

// A tile holds its shared memory for about as long whatever its length, so the longest is best.
CompactionLaunch::Tuning CompactionLaunch::tune_for(std::initializer_list<Column> columns,
                                                    uint64_t total_bytes) {
  uint64_t bytes = sizeof(uint16_t);  // its entry in the list
  for (const Column& column : columns) bytes += column.size;
  // Each warp keeps two totals in shared memory, and wide keys keep the one before the tile.
  const uint64_t others = kMostThreads / 16 * total_bytes + (bytes > 128 ? bytes / 2 : 0);
  const uint64_t capacity =
      std::min(how_many(bytes, kSharedBytes - others), kMostThreads * kMostItems);
  Tuning best{.min_blocks = bytes <= 64 ? kMinBlocks : 1, .total_bytes = total_bytes};
  for (uint64_t items = 1; items <= kMostItems; ++items) {
    const uint64_t threads = std::min(capacity / items / 32 * 32, kMostThreads);
    const auto suits = [&](const Column& column) {
      return !column.is_visited || suits_banks(column.size, items);
    };
    if (threads < kLeastThreads || threads * items <= best.tile) continue;
    if (!std::ranges::all_of(columns, suits)) continue;
    best.threads = threads;
    best.items = items;
    best.tile = threads * items;
  }
  if (best.tile == 0) {  // wide elements, of which some threads have none
    best.threads = kMostThreads;
    best.items = ceil_div(capacity, kMostThreads);
    best.tile = capacity;
  }
  return best;
}

std::string CompactionLaunch::source_for(const Tuning& tuning, std::string_view file,
                                         std::vector<Constant> constants) {
  constants.insert(constants.end(), {{"kThreads", tuning.threads},
                                     {"kItems", tuning.items},
                                     {"kTile", tuning.tile},
                                     {"kMinBlocks", tuning.min_blocks}});
  return kernel_source(constants, {file});
}

uint64_t CompactionLaunch::step() const { return kThreadsInShortTile * tuning_.items; }

CompactionLaunch::CompactionLaunch(const Image& /*image*/, const Tuning& tuning, const Call& call,
                                   Arena& arena)
    : tuning_(tuning),
      cells_(take_look_back(arena, tuning.total_bytes,
                            std::max(std::min(ceil_div(call.n, step()), kSmallTiles),
                                     ceil_div(call.n, tuning.tile)))),
      cells_end_(arena.end()) {}

void CompactionLaunch::launch(Launcher& launcher, cccl_rt::u64* starts) const {
  const Call& call = launcher.call();
  // With no items, one block still writes the counts.
  const uint64_t n = std::max<uint64_t>(call.n, 1);
  const uint64_t tile = std::min(ceil_div(n, step() * kSmallTiles) * step(), tuning_.tile);
  cccl_rt::CompactionArgs args{
      .cells = cells_, .tile = static_cast<uint32_t>(tile), .starts = starts};
  std::ranges::copy(call.limits, args.limits);
  if (n > tile) launcher.forget_stamps(cells_.tiles, cells_end_);
  launcher.launch_with_all(ceil_div(n, tile), tuning_.threads, &args);
}

}  // namespace cccl_c
