// Inclusive and exclusive scan.
#pragma once

#include "launch/fold_tuning.hpp"
#include "lifecycle/algorithm.hpp"
#include "model/folds.hpp"

namespace cccl_c::scan {

using folds::kIn, folds::kOut;
enum : uint64_t { kExclusive, kInclusive };  // Spec::options

// The same on all architectures, since it decides the order of operations and so a float's bits.
struct Tuning {
  TileTuning tile;
  uint64_t blocks;      // a tile stays short until there would be more than this
  uint64_t unused = 0;  // stored builds have this word

  [[nodiscard]] bool is_valid() const { return tile.is_valid() && within(blocks, INT32_MAX); }
};

extern const Algorithm algorithm;

void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::scan
