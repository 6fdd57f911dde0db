// Calls an operator on each position of a tile.
#pragma once

#include "cpu/task_group.hpp"

namespace cccl_c::cpu {

// Room for a tile of any type, and for one element more.
inline constexpr uint64_t kTileBytes = 32 << 10;
using TileBuffer = Buffer<kTileBytes + limits::kElementBytes>;

// The size of the widest element that the spec's columns are handled as.
uint64_t widest_element(const Spec& spec);

// Only for use inside a task.
class Mapper {
 public:
  // Of the operator in `slot`, whose elements count in the iterator in `input`.
  Mapper(const Code& code, const Call& call, Slot slot, Slot input = 0);

  // As rt::Map. `index` is the position of the first element in the whole input.
  void operator()(uint64_t index, uint64_t count, void* first, const void* second,
                  void* results) const;

 private:
  void check_divisors(uint64_t index, uint64_t count, const void* dividends,
                      const void* divisors) const;

  rt::Map map_;
  const void* state_;
  const Type& operand_;
  Slot input_;
  bool divides_integers_;
  rt::Transfer to_truth_ = nullptr;  // for a built-in whose result only stands for a truth value
};

// Calls visit(begin, count) for each tile of the call, in parallel.
void for_each_tile(const Code& code, const Call& call, Callback<uint64_t, uint64_t> visit);

}  // namespace cccl_c::cpu
