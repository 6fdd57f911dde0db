// Tunes and launches a kernel that is made of device/grid_fold.cuh.
#pragma once

#include "launch/fold_tuning.hpp"

namespace cccl_c {

// The same on all architectures, since it decides the order of operations and so a float's bits.
struct GridFoldTuning {
  uint64_t threads;
  StepTuning step;
  uint64_t blocks;  // a block's share stays small until there would be more than this
  uint64_t steps;   // the most times that a warp loads its rows

  static GridFoldTuning of(const Spec& spec);

  [[nodiscard]] uint64_t most_threads() const { return threads; }
  [[nodiscard]] bool is_valid() const {
    return is_block_size(threads) && step.is_valid() && within(blocks, INT32_MAX) && steps != 0;
  }
};

// For `ranges` ranges of equal length, which have n elements in all.
class GridFoldLaunch {
 public:
  // It takes storage enough for that many ranges or fewer.
  GridFoldLaunch(const GridFoldTuning& tuning, uint64_t operand_size, uint64_t n, uint64_t ranges,
                 Arena& arena);

  struct Grid {
    cccl_rt::GridFoldArgs args;
    uint64_t blocks;
    uint32_t threads;
  };
  // Call this just before the launch.
  Grid prepare(Launcher& launcher, uint64_t ranges, uint64_t length) const;

 private:
  [[nodiscard]] uint64_t warps() const { return tuning_.threads / 32; }
  [[nodiscard]] uint64_t most_blocks(uint64_t ranges, uint64_t length) const;

  GridFoldTuning tuning_;
  cccl_rt::Cell* partials_;
  void* end_;
};

}  // namespace cccl_c
