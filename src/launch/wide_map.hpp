// Tunes and launches a kernel, cccl_rt_wide_map, that is made of device/wide/map.cuh.
#pragma once

#include "launch/wide_tuning.hpp"

namespace cccl_c {

class WideMapLaunch {
 public:
  struct Tuning {
    uint64_t tag = 0;
    uint64_t lanes;  // that work
    uint64_t items;  // adjacent elements for each

    [[nodiscard]] std::vector<Constant> constants() const {
      return {{"kLanes", lanes}, {"kLaneItems", items}};
    }
    [[nodiscard]] bool is_valid() const { return within(lanes, 32) && within(items, 255); }
  };

  static Tuning tune(const Spec& spec) {
    constexpr uint64_t kPieceBytes = 256;
    uint64_t widest = 0;
    for (const Iterator& iterator : spec.iterators) widest = std::max(widest, iterator.value.size);
    const uint64_t items = how_many(widest, kPieceBytes);
    uint64_t row_bytes = 0;
    for (const Iterator& iterator : spec.iterators) {
      row_bytes += items * iterator.value.size + row_padding(iterator.value.alignment);
    }
    return {.lanes = lanes_for(row_bytes), .items = items};
  }

  static KernelNames kernels(const Spec&, const Tuning&) { return {"cccl_rt_wide_map"}; }

  WideMapLaunch(const Image&, const Tuning& tuning, const Call&, Arena&) : tuning_(tuning) {}
  void launch(Launcher& launcher) const { launch_over(launcher, launcher.call().n, nullptr); }

 protected:
  // Its elements need a place other than the stack.
  static bool has_wide_iterator(const Spec& spec) {
    return std::ranges::any_of(
        spec.iterators, [](const Iterator& each) { return each.custom && is_wide(each.value); });
  }

  void launch_over(Launcher& launcher, uint64_t count, const void* args) const {
    if (count == 0) return;
    launcher.launch_with_all(cccl_rt::ceil_div(count, tuning_.lanes * tuning_.items),
                             cccl_rt::kWideThreads, args);
  }

 private:
  Tuning tuning_;
};

}  // namespace cccl_c
