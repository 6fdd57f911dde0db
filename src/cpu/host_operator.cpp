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
  void repeat(const Operands& operands, u64 count, u64 cursor = kNoCursor) const {
    if (count == 0) return;
    if (op.function.is_loop()) return op.function.loop(trail, op.state, operands, count, cursor);
    const size_t last = op.second_size != 0 ? 2 : 1;
    const bool gives_truth = facts_of(op.role).gives_truth;
    Value result;
    std::array<void*, 4> pointers{op.state, operands.first[0], operands.first[1]};
    pointers[1 + last] = result.data;
    auto* out = static_cast<std::byte*>(operands.first[last]);
    for (u64 i = 0; i < count; ++i, out += operands.strides[last]) {
      if (cursor != kNoCursor) trail.cursor = cursor + i;
      if (gives_truth) {
        *out = std::byte{test(pointers, 1 + last)};
      } else {
        op.function.call(trail, pointers.data());
        copy_element(out, result.data, op.result_size);
      }
      pointers[1] = static_cast<std::byte*>(pointers[1]) + operands.strides[0];
      if (last == 2) pointers[2] = static_cast<std::byte*>(pointers[2]) + operands.strides[1];
    }
  }

  // A function that stores an int, where a truth value is due, must not overwrite its neighbours.
  [[nodiscard]] bool test(std::array<void*, 4> pointers, size_t result) const {
    cccl_rt::Answer answer{};
    pointers[result] = &answer;
    op.function.call(trail, pointers.data());
    return answer.is_true();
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
    const Parts groups{count, type.is_struct() || type.facts().is_float ? kGroup : count};
    Value total;
    Value group;
    for (u64 i = 0; i < groups.count(); ++i) {
      std::byte* to = i == 0 ? total.data : group.data;
      fold.total(nullptr, fold.at(values, groups.begin(i)), 1, groups.size(i), to);
      if (i != 0) fold.apply({total.data, 0}, {group.data, 0}, {total.data, 0}, 1);
    }
    fold.copy(result, total.data);
  }

  static void scan(const void* bound, const void* values, u64 count, void* results) {
    const Fold fold(bound);
    const Parts groups{count, fold.op.operand.facts().is_float ? kGroup : count};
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
      Value total;
      if (count > rt::kShortLine) {
        reduce(bound, fold.at(values, first), count, total.data);
        if (start != nullptr) fold.apply({start, 0}, {total.data, 0}, {total.data, 0}, 1);
      } else {
        fold.total(start, fold.at(values, first), lines.width, count, total.data);
      }
      fold.copy(out, total.data);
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
  static constexpr u64 kGroup = 32;

  [[nodiscard]] std::byte* at(const void* values, u64 i) const {
    return element(const_cast<void*>(values), i, op.operand.size);
  }
  void copy(void* to, const void* from) const {
    if (to != from) copy_element(to, from, op.operand.size);
  }

  void apply(rt::Strided left, rt::Strided right, rt::Strided results, u64 count,
             u64 cursor = kNoCursor) const {
    const auto bytes = [&](rt::Strided of) {
      return static_cast<ptrdiff_t>(of.stride * op.operand.size);
    };
    repeat({{left.data, right.data, results.data}, {bytes(left), bytes(right), bytes(results)}},
           count, cursor);
  }

  // `start` may be null, unless the count is 0.
  void total(const void* start, void* values, u64 stride, u64 count, void* result) const {
    const u64 skipped = start != nullptr ? 0 : 1;
    copy(result, start != nullptr ? start : values);
    apply({result, 0}, {at(values, skipped * stride), stride}, {result, 0}, count - skipped);
  }

  void running_totals(void* start, void* values, u64 stride, u64 count, void* results) const {
    start != nullptr ? apply({start, 0}, {values, 0}, {results, 0}, 1) : copy(results, values);
    apply({results, stride}, {at(values, stride), stride}, {at(results, stride), stride},
          count - 1);
  }

  // Calls visit(segment, its first element, its length, an aligned copy of `init` or null).
  template <class Visit>
  void for_each_line(rt::Lines lines, const void* init, Visit visit) const {
    Value start;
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

// The Pairs of rt::Merge, with sizes that are known only at run time.
class HostPairs : Caller {
 public:
  using Caller::Caller;

  // What a witness shows of a key comes first.
  struct Key {
    std::array<std::byte, cccl_rt::Witness::kShownBytes> start;
    void* address;
  };
  [[nodiscard]] Key key(const void* keys, u64 i) const {
    Key key{{}, at(keys, i)};
    std::memcpy(key.start.data(), key.address, std::min<u64>(op.operand.size, key.start.size()));
    return key;
  }
  bool operator()(const Key& left, const Key& right) const {
    return test({op.state, left.address, right.address}, 3);
  }

  [[nodiscard]] bool less(const void* keys, u64 left, u64 right) const {
    return test({op.state, at(keys, left), at(keys, right)}, 3);
  }
  void move(rt::Columns from, u64 source, rt::Columns to, u64 target) const {
    copy_element(at(to.keys, target), at(from.keys, source), op.operand.size);
    if (const u64 size = op.item_size; size != 0) {
      copy_element(element(to.items, target, size), element(from.items, source, size), size);
    }
  }
  void mark_line(u64 line) const { trail.cursor = line; }

 private:
  [[nodiscard]] std::byte* at(const void* keys, u64 i) const {
    return element(const_cast<void*>(keys), i, op.operand.size);
  }
};

}  // namespace

HostOperator::HostOperator(const Spec& spec, Slot slot, const HostFunction& function,
                           const void* given)
    : function(function), role(spec.description->operators[slot].role) {
  const Signature signature = spec.signature(slot);
  operand = signature.operands.front();
  if (signature.operands.size() > 1) second_size = signature.operands[1].size;
  if (signature.result) result_size = signature.result->size;
  if (role == Role::comparator) {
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
    steps.operators[slot].order = rt::Merge<HostPairs>::kSteps;
    steps.segments.sort = rt::Merge<HostPairs>::sort_lines;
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
