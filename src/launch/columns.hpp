// Plans the levels of a fold down columns (device/columns.cuh). Few columns are cut into chunks, so
// that there are enough threads, and the chunks' totals are the columns of the next level.
#pragma once

#include <array>

#include "device/segment_args.cuh"
#include "launch/launcher.hpp"

namespace cccl_c {

class ColumnLevels {
 public:
  // From `uncut_from` columns on, each is one chunk.
  ColumnLevels(const Spec& spec, const Call& call, uint64_t uncut_from, Arena& arena);

  // The last has one chunk.
  [[nodiscard]] std::span<cccl_rt::ColumnArgs> all() { return {levels_.data(), count_}; }

  static void launch(Launcher& launcher, size_t kernel, const cccl_rt::ColumnArgs& level);

 private:
  std::array<cccl_rt::ColumnArgs, 6> levels_{};
  size_t count_ = 0;
};

}  // namespace cccl_c
