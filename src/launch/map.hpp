// Tunes and launches a kernel, cccl_rt_map, that treats each position on its own.
#pragma once

#include "launch/backend.hpp"

namespace cccl_c {

class MapLaunch {
 public:
  struct Tuning {
    uint64_t threads;
    uint64_t pack;  // adjacent elements for a thread
    uint64_t rows;  // packs for a thread

    [[nodiscard]] bool is_valid() const {
      return is_block_size(threads) && within(pack, 16) && within(rows, 64);
    }
  };

  static KernelNames kernels(const Spec&, const Tuning&) { return {"cccl_rt_map"}; }

  MapLaunch(const Image&, const Tuning& tuning, const Call&, Arena&) : tuning_(tuning) {}
  void launch(Launcher& launcher) const;

 protected:
  // `vectorizes` if the kernel moves packs (device/map.cuh).
  static Tuning tune_for(const Spec& spec, bool vectorizes);
  static std::string source_for(const Tuning& tuning, std::string_view file);

  Tuning tuning_;
};

}  // namespace cccl_c
