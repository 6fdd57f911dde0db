// Tunings of the device code that folds share. They are the same on all architectures, since they
// decide the order of operations and so a float's bits. Measured on an H100 and an H200.
#pragma once

#include <algorithm>
#include <bit>

#include "launch/backend.hpp"

namespace cccl_c {

// For device/warp_fold.cuh.
struct StepTuning {
  uint64_t items;  // adjacent elements for a lane
  uint64_t rows;   // of `items`, loaded at once

  static StepTuning of(const Spec& spec) {
    const uint64_t size = spec.iterators.front().value.size;
    // Such elements come from an iterator, which mostly reads a few bytes, so a row can be long.
    if (size > kWidestByValue) return {9, 1};
    constexpr uint64_t kItemsInFlight = 32;
    const uint64_t in_flight = std::min(how_many(size, size > 8 ? 256 : 128), kItemsInFlight);
    // If operands may not commute, lanes meet once for each row, so rows are longer.
    const uint64_t least = !spec.operators[0].function ? 1 : size <= 16 ? 4 : 2;
    const uint64_t items = std::max(how_many(size, 16), least);
    return {items, std::bit_floor(how_many(items, in_flight))};
  }
  [[nodiscard]] bool is_valid() const { return within(items, 1024) && within(rows, 1024); }
  [[nodiscard]] uint64_t step() const { return 32 * items * rows; }
};

// For device/tile_scan.cuh.
struct TileTuning {
  uint64_t threads;
  uint64_t packs;  // the most for a thread
  uint64_t pack;   // elements in each

  static TileTuning of(const Spec& spec) {
    constexpr uint64_t kThreads = 256;
    const uint64_t size = spec.init.size;
    // Narrow elements make many loads and calls for a thread, and gain from shorter tiles.
    const uint64_t bytes = (size <= 4 ? 28 : size <= 8 ? 36 : 44) << 10;
    // An odd count keeps threads on different banks of shared memory.
    return {kThreads, (how_many(size * pack_length(size) * kThreads, bytes) - 1) | 1,
            pack_length(size)};
  }
  [[nodiscard]] bool is_valid() const {
    return is_block_size(threads) && within(packs, 1024) && within(pack, 16);
  }
};

// For device/shares.cuh.
struct ShareTuning {
  uint64_t pack;  // elements that move together
  uint64_t packs;

  // `pack` is the longest that the elements allow. A share has up to `bytes`.
  static ShareTuning of(const Spec& spec, uint64_t pack, uint64_t bytes) {
    const Iterator& in = spec.iterators.front();
    const uint64_t length =
        std::min<uint64_t>(how_many(std::max(in.value.size, spec.init.size), bytes), 16);
    return {pack, std::min<uint64_t>(how_many(pack, length), 4)};
  }
  [[nodiscard]] bool is_valid() const { return within(pack, 16) && within(packs, 16); }
};

}  // namespace cccl_c
