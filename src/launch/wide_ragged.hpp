// Launches the phases of a fold over segments of wide elements (device/wide/ragged.cuh).
#pragma once

#include "launch/wide_tuning.hpp"

namespace cccl_c {

class WideRagged {
 public:
  WideRagged(const WideTuning& tuning, uint64_t size, const Call& call, bool may_overlap,
             Arena& arena);

  // Before a run's first launch. The segments are the call's, or those that a kernel will leave at
  // `starts`. Gives false if there can be none.
  bool prepare(Launcher& launcher, const cccl_rt::u64* starts = nullptr);
  // Does nothing if the phase can have no work.
  void launch(Launcher& launcher, size_t kernel, cccl_rt::Phase phase);
  // With the kernel for segments, and the next one for pieces.
  void fold(Launcher& launcher, size_t kernel);

  cccl_rt::RaggedArgs args{};
};

}  // namespace cccl_c
