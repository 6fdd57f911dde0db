// Reduce: folds the input, after an initial value, into one element.
#pragma once

#include "launch/fold_tuning.hpp"
#include "lifecycle/algorithm.hpp"
#include "model/folds.hpp"

namespace cccl_c::reduce {

using folds::kIn, folds::kOut;

// The same on all architectures, since it decides the order of operations and so a float's bits.
struct Tuning {
  uint64_t threads;
  StepTuning step;
  uint64_t blocks;  // a block's share stays small until there would be more than this
  uint64_t steps;   // the most times that a warp loads its rows

  [[nodiscard]] uint64_t most_threads() const { return threads; }
  [[nodiscard]] bool is_valid() const {
    return is_block_size(threads) && step.is_valid() && within(blocks, INT32_MAX) && steps != 0;
  }
};

extern const Algorithm algorithm;

size_t cpu_storage(const Spec& spec, const Call& call);
void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::reduce
