#include "launch/grid_fold.hpp"

#include <algorithm>

namespace cccl_c {

using cccl_rt::ceil_div;

// Measured on an H100 and an H200.
GridFoldTuning GridFoldTuning::of(const Spec& spec) {
  const Iterator& in = spec.iterators.front();
  StepTuning step = StepTuning::of(spec);
  // Such elements have too much work for each byte to end a block often.
  if (in.value.size > kWidestByValue)
    return {.threads = 256, .step = step, .blocks = 1024, .steps = 64};
  // A lane's row of these, such as pixels, then loads as three vectors.
  if (!in.custom && (in.value.size == 3 || in.value.size == 6)) step = {48 / in.value.size, 2};
  // Blocks that end soon keep the GPU's reads close together, and let faster SMs take more.
  return {.threads = 512, .step = step, .blocks = 256, .steps = 8};
}

GridFoldLaunch::GridFoldLaunch(const GridFoldTuning& tuning, uint64_t operand_size, uint64_t n,
                               uint64_t ranges, Arena& arena)
    : tuning_(tuning),
      // Each further range rounds its share up by at most a block.
      partials_(arena.take<cccl_rt::Cell>(cells_for(operand_size, most_blocks(1, n) + ranges - 1))),
      end_(arena.end()) {}

// For one of the ranges.
uint64_t GridFoldLaunch::most_blocks(uint64_t ranges, uint64_t length) const {
  const uint64_t rounds = ceil_div(length, warps() * tuning_.step.step());
  return std::max(std::clamp<uint64_t>(rounds, 1, how_many(ranges, tuning_.blocks)),
                  ceil_div(rounds, tuning_.steps));
}

GridFoldLaunch::Grid GridFoldLaunch::prepare(Launcher& launcher, uint64_t ranges,
                                             uint64_t length) const {
  // Every warp gets the same whole number of steps.
  const uint64_t step = tuning_.step.step();
  const uint64_t span =
      std::max<uint64_t>(ceil_div(length, most_blocks(ranges, length) * warps() * step), 1) * step;
  const uint64_t blocks = std::max<uint64_t>(ceil_div(length, warps() * span), 1);
  if (blocks > 1) launcher.forget_stamps(partials_, end_);
  const uint64_t busy_warps = std::clamp<uint64_t>(ceil_div(length, span), 1, warps());
  return {{partials_, span, static_cast<uint32_t>(blocks)},
          ranges * (blocks > 1 ? blocks + 1 : 1),
          static_cast<uint32_t>(32 * busy_warps)};
}

}  // namespace cccl_c
