// Launches a sort of a whole array: device/merge_kernels.cuh, or device/radix_kernels.cuh where
// that is faster.
#pragma once

#include <array>

#include "launch/sort_tuning.hpp"

namespace cccl_c {

class SortLaunch {
 public:
  using Tuning = SortTuning;

  static Tuning tune(const Spec& spec) { return Tuning::of(spec); }
  static std::string source(const Spec& spec, const Tuning& tuning);
  static KernelNames kernels(const Spec& spec, const Tuning& tuning);

  SortLaunch(const Image& image, const Tuning& tuning, const Call& call, Arena& arena);
  void launch(Launcher& launcher);

 private:
  void start_buffers(uint64_t swaps, bool must_spare_output);
  [[nodiscard]] uint64_t items_for(uint64_t blocks) const;
  void launch_merges(Launcher& launcher, const void* order);
  void take_radix_storage(Arena& arena);
  void launch_radix(Launcher& launcher, uint64_t mask, uint64_t looping_blocks);

  const Spec& spec_;
  Tuning tuning_;
  uint64_t n_;
  uint64_t tile_;
  uint64_t key_size_;
  uint64_t item_size_;
  bool uses_output_;  // as the main buffer
  bool uses_input_;   // as the spare one
  // Keys are read twice, and a pass cannot stop for a throw. So such iterators are copied first.
  bool gathers_;
  cccl_rt::SortBuffer main_{};
  cccl_rt::SortBuffer spare_{};
  cccl_rt::MergeArgs args_{};

  uint64_t radix_tile_ = 0;
  uint64_t portion_ = 0;
  cccl_rt::RadixCountArgs counting_{};
  std::array<cccl_rt::u64*, 2> portion_starts_{};
};

}  // namespace cccl_c
