// Tunes and launches a kernel, cccl_rt_compact, that is made of device/compaction.cuh.
#pragma once

#include "launch/backend.hpp"

namespace cccl_c {

class CompactionLaunch {
 public:
  struct Tuning {
    uint64_t threads;
    uint64_t items;  // adjacent elements for a thread
    uint64_t tile;   // the most elements for a block
    uint64_t min_blocks;
    uint64_t total_bytes;  // of what a tile posts for the look-back

    [[nodiscard]] bool is_valid() const {
      return is_block_size(threads) && within(items, 32) && within(tile, threads * items) &&
             within(total_bytes, 1 << 16);
    }
  };

  static KernelNames kernels(const Spec&, const Tuning&) { return {"cccl_rt_compact"}; }

  CompactionLaunch(const Image&, const Tuning& tuning, const Call& call, Arena& arena);
  void launch(Launcher& launcher, cccl_rt::u64* starts = nullptr) const;

  struct Column {
    uint64_t size;           // of an element
    bool is_visited = true;  // by for_each_item, rather than only gathered
  };
  static Tuning tune_for(std::initializer_list<Column> columns, uint64_t total_bytes);
  static std::string source_for(const Tuning& tuning, std::string_view file,
                                std::vector<Constant> constants = {});

 private:
  // The shortest tile, of which longer ones are multiples.
  [[nodiscard]] uint64_t step() const;

  Tuning tuning_;
  cccl_rt::LookBackCells cells_;
  void* cells_end_;
};

}  // namespace cccl_c
