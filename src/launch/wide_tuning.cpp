#include "launch/wide_tuning.hpp"

#include <algorithm>
#include <numeric>

namespace cccl_c {
namespace {

using cccl_rt::ceil_div;

// Measured on an H100.
constexpr uint64_t kRowsBytes = 45 << 10;
constexpr uint64_t kMostTotalsBytes = 16 << 20;
constexpr uint64_t kMostBusyLanes = 1 << 17;
constexpr uint64_t kLineBytes = 128;
// Short blocks keep the GPU full to the end. A scan's runs are just long enough for their totals to
// take under 1% in storage, since a float's error grows along a run. An iterator's must stay within
// the L1 cache.
constexpr uint64_t kFoldRun = 16;
constexpr uint64_t kIteratorRun = 33;
constexpr uint64_t kScanRun = 104;
constexpr uint64_t kSegmentRun = 256;

// Bytes would each take a register.
bool fits_registers(const Type& type) {
  return type.size <= kWidestInRegisters && type.alignment >= 4;
}

// At least `least` elements, and a multiple of `unit` bytes.
uint64_t in_whole_units(uint64_t least, uint64_t size, uint64_t unit) {
  const uint64_t whole = unit / std::gcd(size, unit);
  return ceil_div(least, whole) * whole;
}

// Where lanes work far apart, a piece should be whole cache lines, or else sectors or vectors.
uint64_t scattered_piece(uint64_t size) {
  constexpr uint64_t kLeastBytes = 256;
  constexpr uint64_t kMostBytes = 1100;
  if (size >= kLeastBytes && size % 32 == 0) return 1;
  for (uint64_t unit = kLineBytes; unit >= 16; unit /= 2) {
    const uint64_t items = in_whole_units(ceil_div(kLeastBytes, size), size, unit);
    if (items * size <= kMostBytes) return items;
  }
  return ceil_div(kLeastBytes, size);
}

// Lanes meet after each adjacent piece, so it must be long enough to pay for that.
uint64_t adjacent_piece(uint64_t size) {
  return in_whole_units(std::max<uint64_t>(ceil_div<uint64_t>(768, size), 4), size, 16);
}

// Structs of one size convert, whatever their alignments.
uint64_t common_alignment(const Spec& spec, const Type& operand) {
  uint64_t alignment = operand.alignment;
  for (const Iterator& iterator : spec.iterators) {
    if (iterator.value.size == operand.size)
      alignment = std::max(alignment, iterator.value.alignment);
  }
  return alignment;
}

}  // namespace

uint64_t lanes_for(uint64_t row_bytes) {
  return std::bit_floor(std::min<uint64_t>(kRowsBytes / row_bytes, cccl_rt::kWideThreads));
}

WideTuning WideTuning::of(const Spec& spec, const Iterator& in, const Type& operand, bool scans) {
  const uint64_t size = operand.size;
  const bool is_whole = spec.description->takes_init && !spec.description->has_segments;
  // A fold reads an iterator straight into its lanes.
  const bool stages = scans || !in.custom;
  const bool has_rounds =
      stages && !scans && is_whole && fits_registers(operand) && size % kLineBytes != 0;
  const uint64_t items = has_rounds ? adjacent_piece(size) : stages ? scattered_piece(size) : 1;
  const uint64_t slots = items + (fits_registers(operand) ? 0 : 2);
  const uint64_t lanes = lanes_for(slots * size + row_padding(common_alignment(spec, operand)));
  // With few lanes, longer runs keep the totals within a hundredth of the input.
  const uint64_t fold_run = std::max({stages ? kFoldRun : kIteratorRun, 256 / lanes, items});
  return {.lanes = lanes,
          .items = items,
          .busy_lanes = std::min(kMostTotalsBytes / size, kMostBusyLanes),
          .longest_run = !scans     ? fold_run
                         : is_whole ? kScanRun
                                    : kSegmentRun,
          .round = has_rounds ? items : 0};
}

std::vector<Constant> WideTuning::constants(const Spec& spec, const Type& operand) const {
  return {{"kLanes", lanes},
          {"kLaneItems", items},
          {"kInRegisters", fits_registers(operand)},
          {"kAlignment", common_alignment(spec, operand)},
          {"kRound", round},
          // Each copy of the operator takes long to compile. Only a fold of a small total, read
          // straight from an iterator, waits for its loads.
          {"kUnroll", items == 1 && operand.size <= 160 ? 8U : 2U}};
}

}  // namespace cccl_c
