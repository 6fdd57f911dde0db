// Tunes and launches the kernels. Only a kernel sees how long segments with offsets are, so every
// kernel that n allows is launched, and returns at once if it has no jobs.
#pragma once

#include "algorithms/segmented_sort/args.cuh"
#include "launch/sort_tuning.hpp"

namespace cccl_c::segmented_sort {

class Launch {
 public:
  using Tuning = SortTuning;

  static Tuning tune(const Spec& spec);
  static std::string source(const Spec& spec, const Tuning& tuning);
  static KernelNames kernels(const Spec& spec, const Tuning& tuning);

  Launch(const Image& image, const Tuning& tuning, const Call& call, Arena& arena);
  void launch(Launcher& launcher);

 private:
  void plan_queues(const Call& call, Arena& arena);
  void launch_radix(Launcher& launcher);

  const Spec& spec_;
  Tuning tuning_;
  uint64_t tile_;
  uint64_t longest_;
  bool uses_output_;  // as the main buffer
  bool uses_input_;   // as the spare one
  cccl_rt::SegmentedSortArgs args_{};
  std::pair<void*, void*> zeroed_{};
};

}  // namespace cccl_c::segmented_sort
