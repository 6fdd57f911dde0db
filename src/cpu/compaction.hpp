// The steps of a stable stream compaction in one pass over memory. A task lists the elements of its
// tile that it keeps, learns its place in each output from the tiles before it, and writes there.
#pragma once

#include <array>

#include "cpu/chain.hpp"
#include "cpu/map.hpp"

namespace cccl_c::cpu {

inline constexpr uint64_t kMostItemsInTile = 16384;
using Flags = std::array<uint8_t, kMostItemsInTile>;  // each 0 or 1

// The positions in a tile whose flag has one value.
class Selection {
 public:
  Selection(const Flags& flags, uint64_t length, bool wanted = true) {
    select(flags, length, wanted);
  }
  void select(const Flags& flags, uint64_t length, bool wanted = true);

  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] uint64_t operator[](uint64_t i) const { return is_all_ ? i : positions_[i]; }

  // The selected elements of `from` as an array: `buffer`, or `from` itself if that is all of them.
  std::byte* gather(std::byte* from, uint64_t size, std::byte* buffer) const;

 private:
  uint64_t count_ = 0;
  bool is_all_;
  std::array<uint16_t, kMostItemsInTile> positions_;
};

// Reads a tile of keys, and flags the first of each run. Returns them as an array.
std::byte* read_and_flag_heads(const Port& keys, const Mapper& equal, uint64_t begin,
                               uint64_t count, TileBuffer& buffer, Flags& heads);

class Compaction final : private Chain {
 public:
  // A tile's elements for one compacted output.
  struct Part {
    Slot slot;
    uint64_t count;
    uint64_t offset = 0;  // set by place(), which also cuts `count` to the output's room
  };

  Compaction(const Code& code, const Call& call, TaskGroup& tasks);

  // The size of the job, for its TaskGroup.
  static uint64_t bytes_of(const Code& code, const Call& call);

  // Calls visit(tile, begin, count) in a task for each tile.
  template <class Visit>
  void for_each_tile(Visit visit) {
    tasks_.for_each(tiles_.count(),
                    [&](uint64_t tile) { visit(tile, tiles_.begin(tile), tiles_.size(tile)); });
  }

  // Waits until all earlier tiles have called this too, so an output may be an input that they have
  // copied by then. False if the run has failed.
  bool place(uint64_t tile, std::span<Part> parts);
  void write(const Part& part, std::byte* elements) const;

  // After the last tile: writes the sizes of the `counted` outputs to `counts`, and fails the run
  // if anything did not fit.
  void finish(Slot counts, std::initializer_list<Slot> counted);

 private:
  void exchange(void* value) override;
  void check_limit(Slot slot, uint64_t total) const;

  const Code& code_;
  const Call& call_;
  TaskGroup& tasks_;
  Parts tiles_;
  std::array<uint64_t, kMostIterators> totals_{};
  std::array<uint64_t, kMostIterators> limits_;
  std::array<uint64_t, kMostIterators> writable_bytes_{};  // as far as they are known
};

}  // namespace cccl_c::cpu
