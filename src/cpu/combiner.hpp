// Folding with an operator whose type is erased.
#pragma once

#include "cpu/code.hpp"

namespace cccl_c::cpu {

// An associative operator, on elements of its size.
struct Combiner {
  Combiner(const Code& code, const Call& call, Slot slot)
      : steps(code.steps.operators[slot].fold),
        state(call.operators.at(slot)),
        size(code.spec.working_type(code.spec.description->operators[slot].operand).size) {}

  const rt::FoldSteps& steps;
  const void* state;
  uint64_t size;

  [[nodiscard]] std::byte* at(void* values, uint64_t i) const { return element(values, i, size); }
  void copy(void* to, const void* from) const { std::memcpy(to, from, size); }
  void scan(const void* values, uint64_t count, void* results) const {
    if (count != 0) steps.scan(state, values, count, results);
  }
  void reduce(const void* values, uint64_t count, void* result) const {
    steps.reduce(state, values, count, result);
  }
  void prepend(const void* left, void* values, uint64_t count = 1) const {
    if (count != 0) steps.prepend(state, left, values, count);
  }
};

// A running total by pairwise summation, whose rounding error grows with the logarithm of the
// count. It keeps a stack of subtotals, one for each set bit of the count, as far as room allows.
class RunningTotal {
 public:
  explicit RunningTotal(const Combiner& fold) : fold_(fold) {}

  // Overwrites `value`.
  void add(void* value) {
    const uint64_t room = sizeof(Value) / fold_.size;
    for (uint64_t bits = count_++; depth_ != 0 && (bits % 2 == 1 || depth_ == room); bits /= 2) {
      fold_.prepend(fold_.at(subtotals_.data, --depth_), value);
    }
    fold_.copy(fold_.at(subtotals_.data, depth_), value);
    if (depth_ != 0) fold_.prepend(fold_.at(prefixes_.data, depth_ - 1), value);
    fold_.copy(fold_.at(prefixes_.data, depth_++), value);
  }

  void clear() { count_ = depth_ = 0; }

  // Leaves `to` as it is if nothing was added.
  void read(void* to) {
    if (depth_ != 0) fold_.copy(to, fold_.at(prefixes_.data, depth_ - 1));
  }

 private:
  const Combiner& fold_;
  uint64_t count_ = 0;
  uint64_t depth_ = 0;
  Value subtotals_;
  Value prefixes_;  // the fold of the subtotals up to each
};

}  // namespace cccl_c::cpu
