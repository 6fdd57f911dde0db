// Launches folds and scans of a whole array, or of equal segments, of wide elements
// (device/wide/chunks.cuh). The totals of each level's chunks are the input of the next.
#pragma once

#include <array>

#include "launch/wide_tuning.hpp"

namespace cccl_c {

class WideChunks {
 public:
  using Tuning = WideTuning;
  static bool suits(const Spec& spec) { return is_wide(spec.init); }

 protected:
  WideChunks(const Spec& spec, const Tuning& tuning, const Call& call, bool scans, Arena& arena);

  [[nodiscard]] const Spec& spec() const { return spec_; }
  // The last has one chunk for each segment. There are none if there is no segment.
  [[nodiscard]] std::span<cccl_rt::ChunkArgs> levels() { return {levels_.data(), count_}; }
  void launch(Launcher& launcher, size_t kernel, const cccl_rt::ChunkArgs& level) const;

 private:
  const Spec& spec_;
  uint64_t lanes_;
  std::array<cccl_rt::ChunkArgs, 16> levels_;
  size_t count_ = 0;
};

struct WideFold : WideChunks {
  static Tuning tune(const Spec& spec);
  static std::string source(const Spec& spec, const Tuning& tuning);
  static KernelNames kernels(const Spec&, const Tuning&) { return {"cccl_rt_fold_chunks"}; }

  WideFold(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : WideChunks(image.spec(), tuning, call, false, arena) {}
  void launch(Launcher& launcher);
};

struct WideScan : WideChunks {
  static Tuning tune(const Spec& spec);
  static std::string source(const Spec& spec, const Tuning& tuning);
  static KernelNames kernels(const Spec&, const Tuning&) {
    return {"cccl_rt_fold_chunks", "cccl_rt_scan_chunks"};
  }

  WideScan(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
      : WideChunks(image.spec(), tuning, call, true, arena),
        kept_init_(arena.take<char>(image.spec().init.size)) {}
  void launch(Launcher& launcher, bool is_inclusive);

 private:
  void* kept_init_;
};

}  // namespace cccl_c
