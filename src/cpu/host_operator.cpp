#include "cpu/host_operator.hpp"

#include "cpu/merge.cuh"

namespace cccl_c::cpu {
namespace {

using cccl_rt::u64;

// An operator during one step.
class Caller {
 public:
  explicit Caller(const void* bound) : op(*static_cast<const HostOperator*>(bound)) {}

  // Makes `count` calls. The result is the last of the `operands`, and may be any of the others.
  // Unless `cursor` is kNoCursor, the trail counts the calls from there.
  CCCL_RT_INLINE void repeat(const Operands& operands, u64 count, u64 cursor = kNoCursor) const {
    if (count == 0) return;
    op.function.is_loop() ? op.function.loop(trail, op.state, operands, count, cursor)
                          : one_by_one(operands, count, cursor);
  }

  void one_by_one(const Operands& operands, u64 count, u64 cursor) const {
    const size_t last = op.second_size != 0 ? 2 : 1;
    Value result;
    std::array<void*, 4> pointers{op.state, operands.first[0], operands.first[1]};
    pointers[1 + last] = result.data;
    auto* out = static_cast<std::byte*>(operands.first[last]);
    for (u64 i = 0; i < count; ++i, out += operands.strides[last]) {
      if (cursor != kNoCursor) trail.cursor = cursor + i;
      op.function.call(trail, pointers.data());
      if (op.gives_truth) {
        *out = std::byte{result.data[0] != std::byte{}};
      } else if (op.result_size != 0) {
        copy_element(out, result.data, op.result_size);
      }
      pointers[1] = static_cast<std::byte*>(pointers[1]) + operands.strides[0];
      if (last == 2) pointers[2] = static_cast<std::byte*>(pointers[2]) + operands.strides[1];
    }
  }

  const HostOperator& op;
  rt::Trail& trail = *Tracker::trail();
};

void map(const void* bound, void* first, const void* second, void* results, u64 count) {
  const Caller caller(bound);
  const auto size = static_cast<ptrdiff_t>(caller.op.operand.size);
  const auto second_size = static_cast<ptrdiff_t>(caller.op.second_size);
  const auto result_size = static_cast<ptrdiff_t>(caller.op.result_size);
  caller.repeat(second_size != 0 ? Operands{{first, const_cast<void*>(second), results},
                                            {size, second_size, result_size}}
                                 : Operands{{first, results}, {size, result_size}},
                count, 0);
}

// As SerialFold and LineFold. Strides count elements.
class Fold : Caller {
 public:
  using Caller::Caller;

  static void reduce(const void* bound, const void* values, u64 count, void* result) {
    const Fold fold(bound);
    const Type& type = fold.op.operand;
    const Parts groups{count, type.is_struct() || type.facts().is_float ? rt::kFoldGroup : count};
    Value total;
    if (groups.count() == 1) {
      fold.total(nullptr, fold.at(values, 0), 1, count, total.data);
    } else {
      fold.total_of_groups(values, groups, total.data);
    }
    fold.copy(result, total.data);
  }

  static void scan(const void* bound, const void* values, u64 count, void* results) {
    const Fold fold(bound);
    const Parts groups{count, fold.op.operand.facts().is_float ? rt::kFoldGroup : count};
    for (u64 i = 0; i < groups.count(); ++i) {
      const u64 begin = groups.begin(i);
      std::byte* out = fold.at(results, begin);
      fold.running_totals(nullptr, fold.at(values, begin), 1, groups.size(i), out);
      if (i != 0) fold.apply({fold.at(results, begin - 1), 0}, {out, 1}, {out, 1}, groups.size(i));
    }
  }

  static void prepend(const void* bound, const void* left, void* values, u64 count) {
    const Fold fold(bound);
    Value before;  // the caller's may be unaligned
    fold.copy(before.data, left);
    fold.apply({before.data, 0}, {values, 1}, {values, 1}, count);
  }

  static void reduce_lines(const rt::FoldSteps& /*steps*/, const void* bound, const void* values,
                           rt::Lines lines, const void* init, void* results) {
    const Fold fold(bound);
    fold.for_each_line(lines, init, [&](u64 index, u64 first, u64 count, void* start) {
      std::byte* out = fold.at(results, index);
      if (count > rt::kShortLine) {
        reduce(bound, fold.at(values, first), count, out);
        if (start != nullptr) fold.apply({start, 0}, {out, 0}, {out, 0}, 1);
      } else {
        fold.total(start, fold.at(values, first), lines.width, count, out);
      }
    });
  }

  static void scan_lines(const void* bound, const void* values, rt::Lines lines, const void* init,
                         bool exclusive, void* results) {
    const Fold fold(bound);
    const u64 width = lines.width;
    fold.for_each_line(lines, init, [&](u64 /*index*/, u64 first, u64 count, void* start) {
      if (count == 0) return;
      std::byte* in = fold.at(values, first);
      std::byte* out = fold.at(results, first);
      if (!exclusive) return fold.running_totals(start, in, width, count, out);
      for (u64 i = count - 1; i != 0; --i) {
        fold.copy(fold.at(out, i * width), fold.at(in, (i - 1) * width));
      }
      fold.copy(out, start);
      fold.running_totals(nullptr, out, width, count, out);
    });
  }

  static void combine(const void* bound, rt::Strided left, rt::Strided right, rt::Strided results,
                      u64 rows, u64 width) {
    const Fold fold(bound);
    for (u64 row = 0; row < rows; ++row) {
      const auto of = [&](rt::Strided all) {
        return rt::Strided{fold.at(all.data, row * all.stride), 1};
      };
      fold.apply(of(left), of(right), of(results), width, 0);
    }
  }

 private:
  [[nodiscard]] std::byte* at(const void* values, u64 i) const {
    return element(const_cast<void*>(values), i, op.operand.size);
  }
  void copy(void* to, const void* from) const {
    if (to != from) copy_element(to, from, op.operand.size);
  }

  CCCL_RT_INLINE void apply(rt::Strided left, rt::Strided right, rt::Strided results, u64 count,
                            u64 cursor = kNoCursor) const {
    const auto bytes = [&](rt::Strided of) {
      return static_cast<ptrdiff_t>(of.stride * op.operand.size);
    };
    repeat({{left.data, right.data, results.data}, {bytes(left), bytes(right), bytes(results)}},
           count, cursor);
  }

  // `start` may be null, unless the count is 0.
  CCCL_RT_INLINE void total(const void* start, void* values, u64 stride, u64 count,
                            void* result) const {
    const u64 skipped = start != nullptr ? 0 : 1;
    copy(result, start != nullptr ? start : values);
    apply({result, 0}, {at(values, skipped * stride), stride}, {result, 0}, count - skipped);
  }

  // The totals of some groups at a time, and then theirs, which saves every second call.
  void total_of_groups(const void* values, Parts groups, void* result) const {
    TileFrame frame;
    auto& totals = frame.make<Value>();
    const Parts batches{groups.count(), sizeof totals / op.operand.size};
    for (u64 batch = 0; batch < batches.count(); ++batch) {
      for (u64 i = 0, group = batches.begin(batch); i < batches.size(batch); ++i, ++group) {
        total(nullptr, at(values, groups.begin(group)), 1, groups.size(group), at(totals.data, i));
      }
      total(batch == 0 ? nullptr : result, totals.data, 1, batches.size(batch), result);
    }
  }

  void running_totals(void* start, void* values, u64 stride, u64 count, void* results) const {
    start != nullptr ? apply({start, 0}, {values, 0}, {results, 0}, 1) : copy(results, values);
    apply({results, stride}, {at(values, stride), stride}, {at(results, stride), stride},
          count - 1);
  }

  // Calls visit(segment, its first element, its length, an aligned copy of `init` or null).
  template <class Visit>
  void for_each_line(rt::Lines lines, const void* init, Visit visit) const {
    TileFrame frame;
    auto& start = frame.make<Value>();
    if (init != nullptr) copy(start.data, init);
    for (u64 line = 0, begin = 0; line < lines.count; begin = lines.ends[line++]) {
      for (u64 column = 0; column < lines.width; ++column) {
        trail.cursor = line * lines.width + column;
        visit(trail.cursor, begin * lines.width + column, lines.ends[line] - begin,
              init != nullptr ? start.data : nullptr);
      }
    }
  }
};

// The Pairs of rt::Merge, with sizes that are known only at run time. `size` is the keys', or 0 for
// an uncommon one. A merge makes one call at a time, so that call is kept short.
template <u64 size>
class HostPairs {
 public:
  explicit HostPairs(const void* bound)
      : op_(*static_cast<const HostOperator*>(bound)),
        function_(op_.function),
        state_(op_.state),
        item_size_(op_.item_size) {}

  // What a witness shows of a key comes first.
  struct Key {
    std::array<std::byte, cccl_rt::Witness::kShownBytes> start;
    void* address;
  };
  [[nodiscard]] Key key(const void* keys, u64 i) const {
    Key key{{}, at(keys, i)};
    std::memcpy(key.start.data(), key.address, std::min<u64>(key_size(), key.start.size()));
    return key;
  }
  bool operator()(const Key& left, const Key& right) const {
    return function_.compare(trail_, state_, left.address, right.address);
  }

  [[nodiscard]] CCCL_RT_INLINE bool less(const void* keys, u64 left, u64 right) const {
    return function_.compare(trail_, state_, at(keys, left), at(keys, right));
  }
  CCCL_RT_INLINE void move(rt::Columns from, u64 source, rt::Columns to, u64 target) const {
    std::memcpy(at(to.keys, target), at(from.keys, source), key_size());
    if (item_size_ == 0) return;
    copy_element(element(to.items, target, item_size_), element(from.items, source, item_size_),
                 item_size_);
  }
  void mark_line(u64 line) const { trail_.cursor = line; }

 private:
  [[nodiscard]] u64 key_size() const { return size != 0 ? size : op_.operand.size; }
  [[nodiscard]] std::byte* at(const void* keys, u64 i) const {
    return element(const_cast<void*>(keys), i, key_size());
  }

  const HostOperator& op_;
  HostFunction function_;
  void* state_;
  u64 item_size_;
  rt::Trail& trail_ = *Tracker::trail();
};

template <u64 size>
void add_merges(Slot slot, rt::Steps& steps) {
  steps.operators[slot].order = rt::Merge<HostPairs<size>>::kSteps;
  steps.segments.sort = rt::Merge<HostPairs<size>>::sort_lines;
}

}  // namespace

HostOperator::HostOperator(const Spec& spec, Slot slot, const HostFunction& function,
                           const void* given)
    : function(function),
      gives_truth(facts_of(spec.description->operators[slot].role).gives_truth) {
  const Signature signature = spec.signature(slot);
  operand = signature.operands.front();
  if (signature.operands.size() > 1) second_size = signature.operands[1].size;
  if (signature.result) result_size = signature.result->size;
  if (spec.description->operators[slot].role == Role::comparator) {
    item_size = item_type(spec, spec.description->operators[slot].operand).size;
  }
  if (given != nullptr) state = std::memcpy(bytes.data, given, spec.operators[slot].state.size);
}

void add_host_steps(const Spec& spec, Slot slot, rt::Steps& steps) {
  const Role role = spec.description->operators[slot].role;
  if (role == Role::fold) {
    steps.operators[slot].fold = {Fold::reduce, Fold::scan, Fold::prepend};
    steps.segments = {Fold::reduce_lines, Fold::scan_lines, Fold::combine, nullptr};
  } else if (role == Role::comparator) {
    const u64 size = spec.signature(slot).operands.front().size;
    (size == 4 ? add_merges<4> : size == 8 ? add_merges<8> : add_merges<0>)(slot, steps);
  } else {
    steps.operators[slot].map = map;
  }
}

Type item_type(const Spec& spec, Slot keys) {
  const std::span<const IteratorParameter> all = spec.description->iterators;
  const bool has_items = keys + 1U < all.size() && all[keys + 1].access == Access::read;
  return has_items ? spec.working_type(keys + 1) : Iterator::absent().value;
}

}  // namespace cccl_c::cpu
