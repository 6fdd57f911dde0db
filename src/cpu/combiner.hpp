// Folding with an operator whose type is erased.
#pragma once

#include "cpu/code.hpp"

namespace cccl_c::cpu {

// An associative operator, on elements of its size or, column by column, on rows of them.
struct Combiner {
  static constexpr uint64_t kRowsInGroup = 32;

  Combiner(const Code& code, const Call& call, Slot slot, uint64_t width = 1)
      : steps(code.steps.operators[slot].fold),
        segment_steps(code.steps.segments),
        state(call.operators.at(slot)),
        type(code.spec.working_type(code.spec.description->operators[slot].operand)),
        width(width),
        size(type.size * width),
        is_exact(is_exact_builtin(code.spec.operators[slot], type)) {}

  const rt::FoldSteps& steps;
  const rt::SegmentSteps& segment_steps;
  const void* state;
  const Type& type;
  uint64_t width;  // more than 1 only in algorithms with segments
  uint64_t size;   // of a row, and at most that of a Value
  bool is_exact;   // it cannot fail, and every grouping gives the same bits

  [[nodiscard]] std::byte* at(void* values, uint64_t i) const { return element(values, i, size); }
  void copy(void* to, const void* from) const { std::memcpy(to, from, size); }
  void scan(const void* values, uint64_t count, void* results) const {
    if (count == 0) return;
    width == 1 ? steps.scan(state, values, count, results) : scan_rows(values, count, results);
  }
  // `result` may be the first of the values.
  void reduce(const void* values, uint64_t count, void* result) const {
    width == 1 ? steps.reduce(state, values, count, result)
               : reduce_rows(row(values, 0), count, result);
  }
  void prepend(const void* left, void* values, uint64_t count = 1) const {
    if (count == 0) return;
    width == 1 ? steps.prepend(state, left, values, count) : prepend_rows(left, values, count);
  }

  void reduce_rows(rt::Strided rows, uint64_t count, void* result) const;
  // A row with `value` in every column, or null for null.
  const void* spread(const void* value, Value& buffer) const;

 private:
  static bool is_exact_builtin(const Operator& op, const Type& type) {
    const bool selects = op.kind == CCCL_MINIMUM || op.kind == CCCL_MAXIMUM;
    return !op.function && (selects || (op.kind == CCCL_PLUS && type.is_integer()));
  }
  [[nodiscard]] rt::Strided row(const void* values, uint64_t i) const {
    return {at(const_cast<void*>(values), i), width};
  }
  void combine(rt::Strided left, rt::Strided right, rt::Strided results, uint64_t rows) const {
    segment_steps.combine(state, left, right, results, rows, width);
  }
  void scan_rows(const void* values, uint64_t count, void* results) const;
  void prepend_rows(const void* left, void* values, uint64_t count) const;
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
