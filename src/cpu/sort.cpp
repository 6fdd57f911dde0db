// Sort: bring the elements into arrays, sort those, and deliver the result.
#include "cpu/sort.hpp"

#include <memory>
#include <optional>

#include "cpu/exceptions.hpp"
#include "cpu/segments.hpp"
#include "cpu/sort_passes.hpp"
#include "cpu/transpose.hpp"
#include "model/sorts.hpp"

namespace cccl_c::cpu {
namespace {

using namespace sorts;

constexpr uint64_t kCopyBytes = 256 << 10;
constexpr uint64_t kChecksInTask = 4096;
// Sorting an element takes at least this many times as long as summing it.
constexpr uint64_t kRelativeCost = 16;
// A segment with more keys than this for each digit is worth radix passes of its own.
constexpr uint64_t kShortKeysPerDigit = 256;

uint64_t key_size(const Spec& spec) { return spec.working_type(kKeysIn).size; }
uint64_t item_size(const Spec& spec) { return spec.working_type(kItemsIn).size; }

uint64_t copy_bytes(const Spec& spec, uint64_t n) {
  return padded(n * key_size(spec)) + padded(n * item_size(spec));
}

// Whether one side can serve as working memory. If only one column could, a failure would part the
// keys from their items.
bool are_arrays(const Spec& spec, Slot keys, Slot items) {
  return Port::is_array_of(spec.iterators[keys], spec.working_type(keys)) &&
         Port::is_array_of(spec.iterators[items], spec.working_type(items));
}
bool outputs_are_arrays(const Spec& spec) { return are_arrays(spec, kKeysOut, kItemsOut); }
bool inputs_are_spare(const Spec& spec, const Call& call) {
  return call.shape.may_overwrite && are_arrays(spec, kKeysIn, kItemsIn);
}

bool is_descending(const Spec& spec) {
  return is_by_image(spec) ? spec.options == CCCL_DESCENDING
                           : spec.operators[0].kind == CCCL_GREATER;
}

RadixOrder radix_order(const Spec& spec, const Call& call) {
  const Type& key = spec.working_type(kKeysIn);
  const RadixSteps steps = builtin_radixes(key, is_descending(spec), is_by_image(spec));
  if (is_by_image(spec)) return {steps, by_image(call).begin_bit, by_image(call).end_bit};
  return {steps, 0, static_cast<unsigned>(8 * key.size)};
}

// The caller's keys and items on one side of the sort.
struct Ports {
  Port keys;
  std::optional<Port> items;

  // Null where there is no array to work on.
  [[nodiscard]] rt::Columns arrays() const {
    return {keys.array_or(0, nullptr), items ? items->array_or(0, nullptr) : nullptr};
  }
};

enum class Layout : uint8_t {
  whole,
  offsets,
  rows,     // equal segments, each in one piece
  columns,  // other equal segments, which are rows while they are sorted
};

class Sort {
 public:
  Sort(const Code& code, const Call& call, Layout layout)
      : code_(code),
        call_(call),
        layout_(layout),
        in_{{code, call, kKeysIn}},
        out_{{code, call, kKeysOut}},
        sorting_{call.n, key_size(spec()), item_size(spec())},
        free_(aligned(call.storage)),
        tasks_(code, call, call.n * sorting_.pair_size() * kRelativeCost) {
    if (has_items(spec())) {
      in_.items.emplace(code, call, kItemsIn);
      out_.items.emplace(code, call, kItemsOut);
    }
    if (!has_comparator(spec())) radix_ = radix_order(spec(), call);
    if (radix_ && !has_items(spec()) && radix_->bits() == 8 * sorting_.key_size) {
      ranks_ =
          KeyRanks::of(spec().working_type(kKeysIn), is_descending(spec()), is_by_image(spec()));
    }
    sorting_.spare = inputs_are_spare(spec(), call) ? in_.arrays() : take_copy();
    works_in_outputs_ = outputs_are_arrays(spec()) && !could_part_pairs();
    if (works_in_outputs_ || !outputs_are_arrays(spec())) {
      sorting_.home = works_in_outputs_ ? out_.arrays() : take_copy();
      return;
    }
    // The storage was sized before the addresses were known, and has no room for this copy.
    extra_.reset(new std::byte[limits::kAlignment + copy_bytes(spec(), call.n)]);
    sorting_.home = copy_at(aligned(extra_.get()));
  }

  void run() {
    if (layout_ == Layout::columns) {
      sort_columns();
    } else {
      gather();
      layout_ == Layout::whole ? sort(sorting_, Segment::whole(call_.n), tasks_) : sort_segments();
      deliver();
    }
    if (!radix_ && call_.mode >= CCCL_CHECK_STRICT) check_order();
  }

 private:
  [[nodiscard]] const Spec& spec() const { return code_.spec; }

  // With one side in place, an early end would leave it reordered and the other not.
  [[nodiscard]] bool could_part_pairs() const {
    return (has_comparator(spec()) || cancel_callback().should_cancel != nullptr) && in_.items &&
           is_same_place(spec(), call_, kKeysIn, kKeysOut) !=
               is_same_place(spec(), call_, kItemsIn, kItemsOut);
  }

  rt::Columns take_copy() {
    return copy_at(std::exchange(free_, free_ + copy_bytes(spec(), call_.n)));
  }

  [[nodiscard]] rt::Columns copy_at(std::byte* keys) const {
    return {keys, has_items(spec()) ? keys + padded(call_.n * sorting_.key_size) : nullptr};
  }

  // By their positions in the arrays that are sorted. A whole input is one segment.
  void for_each_segment(Callback<const Stretch&> on_stretch,
                        Callback<const Segment&, TaskGroup&> on_segment) {
    if (layout_ == Layout::whole) return on_segment(Segment::whole(call_.n), tasks_);
    const uint64_t room = room_for_lines(sorting_, !radix_);
    const uint64_t longest = radix_ ? kShortKeysPerDigit * std::max(radix_->digits(), 1U) : room;
    const SegmentWork work{.element_size = std::min(sorting_.pair_size(), sizeof(Value)),
                           .relative_cost = kRelativeCost,
                           .room = room,
                           .longest_short = std::min(longest, room),
                           .on_stretch = on_stretch,
                           .on_segment = on_segment};
    const Shape rows{.count = call_.shape.count, .length = call_.shape.length};
    layout_ == Layout::offsets ? cpu::for_each_segment(code_, call_, work, tasks_)
                               : cpu::for_each_segment(code_, rows, work, tasks_);
  }

  // Calls visit(begin, count) in tasks, for all elements but those between segments.
  void for_each_piece(Callback<uint64_t, uint64_t> visit) {
    const auto in_pieces = [&](const Segment& segment, TaskGroup& tasks) {
      const Parts parts{segment.length, kCopyBytes / sorting_.pair_size()};
      tasks.for_each(parts.count(), [&](uint64_t part) {
        visit(segment.begin + parts.begin(part), parts.size(part));
      });
    };
    if (layout_ != Layout::offsets) return in_pieces({0, 0, call_.n}, tasks_);
    for_each_segment(
        [&](const Stretch& stretch) {
          if (stretch.size() != 0) visit(stretch.begin, stretch.size());
        },
        in_pieces);
  }

  // The first pass reads arrays where they are. An iterator is read to its end before anything is
  // written, since it may lead into the output.
  void gather() {
    const rt::Columns input = in_.arrays();
    const rt::Columns home = sorting_.home;
    const bool items_fit = !in_.items || (input.items != nullptr &&
                                          (input.keys == home.keys) == (input.items == home.items));
    if (input.keys != nullptr && items_fit) {
      sorting_.current = input;
      return;
    }
    for_each_piece([&](uint64_t begin, uint64_t count) {
      const rt::Columns to = sorting_.from(sorting_.spare, begin);
      in_.keys.read(begin, count, to.keys);
      if (in_.items) in_.items->read(begin, count, to.items);
    });
    sorting_.current = sorting_.spare;
  }

  // Where a segment of the arrays that are sorted lies in the input and the output.
  [[nodiscard]] Segment outside(Segment segment) const {
    if (layout_ != Layout::columns) return segment;
    segment.stride = call_.shape.inner;
    segment.begin -= segment.index % segment.stride * (segment.length - 1);
    return segment;
  }

  void sort(Sorting& sorting, const Segment& segment, TaskGroup& tasks) const {
    tasks.attempt(
        [&] {
          if (!radix_) {
            merge_passes(sorting, outside(segment), code_.steps.operators[0].order,
                         call_.operators[0], tasks);
          } else if (!is_in_order(sorting, *radix_, tasks)) {
            ranks_ ? quicksort(sorting, *ranks_, tasks)
                   : radix_passes(sorting, *radix_, free_, tasks);
          }
        },
        // The pass that failed may have overwritten part of the input.
        [&] {
          if (inputs_are_spare(spec(), call_)) std::swap(sorting.home, sorting.spare);
          if (sorting.current.keys == sorting.spare.keys) sorting.copy_home();
        });
  }

  static void bring_home(Sorting& sorting, TaskGroup& tasks) {
    if (sorting.current.keys == sorting.home.keys) return;
    const Tracker::Uninterrupted whole;
    const Parts parts{sorting.n, kCopyBytes / sorting.pair_size()};
    tasks.for_each(parts.count(), [&](uint64_t part) {
      sorting.part(parts.begin(part), parts.size(part)).copy_home();
    });
    sorting.current = sorting.home;
  }

  void sort_segments() {
    for_each_segment(
        [&](const Stretch& stretch) {
          const Sorting part = sorting_.part(stretch.begin, stretch.size());
          if (part.n == 0) return;
          if (ranks_ && !ranks_->may_show_stability(part.current.keys, part.n)) {
            return sort_lines(part, stretch.lines, *ranks_);
          }
          if (radix_) return sort_lines(part, stretch.lines, *radix_);
          located(
              [&] { sort_lines(part, stretch.lines, code_.steps.segments, call_.operators[0]); },
              [&](uint64_t cursor, Place& place) {
                if (cursor == kNoCursor) return;
                const Segment segment = outside(stretch.segment_at(cursor));
                segment.locate(0, segment.length, cursor, place);
              });
        },
        [&](const Segment& segment, TaskGroup& tasks) {
          Sorting part = sorting_.part(segment.begin, segment.length);
          sort(part, segment, tasks);
          bring_home(part, tasks);
        });
    sorting_.current = sorting_.home;
  }

  // The rows are kept in the storage, and the outputs serve as the spare.
  void sort_columns() {
    std::swap(sorting_.home, sorting_.spare);
    sorting_.current = sorting_.home;
    read_columns(in_.keys, call_.shape, sorting_.home.keys, tasks_);
    if (in_.items) read_columns(*in_.items, call_.shape, sorting_.home.items, tasks_);
    tasks_.attempt([&] { sort_segments(); },
                   [&] {
                     if (!works_in_outputs_) return;
                     TaskGroup tasks(code_, call_, 0);
                     write_columns(out_.keys, call_.shape, sorting_.home.keys, tasks);
                     if (in_.items) {
                       write_columns(*out_.items, call_.shape, sorting_.home.items, tasks);
                     }
                   });
    write_outputs();
  }

  void deliver() {
    const bool is_in_inputs = sorting_.current.keys == in_.arrays().keys;
    if (is_in_inputs && inputs_are_spare(spec(), call_)) {
      *by_image(call_).selector = 0;
      return;
    }
    if (works_in_outputs_ || is_in_inputs) bring_home(sorting_, tasks_);
    if (!works_in_outputs_) write_outputs();
  }

  void write_outputs() {
    std::optional<Tracker::Uninterrupted> whole;
    if (may_replace_input(kKeysIn, kKeysOut) || may_replace_input(kItemsIn, kItemsOut)) {
      whole.emplace();
    }
    // Pointers last: if an iterator fails, an array that is sorted in place is still untouched.
    const bool keys_first = spec().iterators[kKeysOut].custom.has_value();
    if (keys_first) write(kKeysIn, kKeysOut, sorting_.current.keys);
    if (out_.items) write(kItemsIn, kItemsOut, sorting_.current.items);
    if (!keys_first) write(kKeysIn, kKeysOut, sorting_.current.keys);
    tasks_.set_failure_state(FailureState::elements_kept);
  }

  [[nodiscard]] bool may_replace_input(Slot in, Slot out) const {
    return is_same_place(spec(), call_, in, out) || spec().iterators[in].custom ||
           spec().iterators[out].custom;
  }

  void write(Slot in, Slot slot, void* sorted) {
    const Port out(code_, call_, slot);
    tasks_.set_failure_state(is_same_place(spec(), call_, in, slot)
                                 ? FailureState::input_overwritten
                                 : FailureState::elements_kept);
    if (layout_ == Layout::columns) return write_columns(out, call_.shape, sorted, tasks_);
    for_each_piece([&](uint64_t begin, uint64_t count) {
      out.write(begin, count, element(sorted, begin, out.element_size()));
    });
  }

  void check_order() {
    for_each_segment(
        [&](const Stretch& stretch) {
          for (uint64_t line = 0; line < stretch.lines.count; ++line) {
            const Segment segment = stretch.segment_at(line);
            check_keys(segment, {0, segment.length});
          }
        },
        [&](const Segment& segment, TaskGroup& tasks) {
          const Parts parts{segment.length, kChecksInTask};
          tasks.for_each(parts.count(), [&](uint64_t part) {
            check_keys(segment, {parts.begin(part), parts.end(part)});
          });
        });
  }

  // Checks some positions of a segment's sorted keys.
  void check_keys(const Segment& segment, rt::Range positions) const {
    cccl_rt::Witness witness{};
    void* keys = sorting_.from(sorting_.current, segment.begin).keys;
    const rt::OrderSteps& order = code_.steps.operators[0].order;
    const Segment original = outside(segment);
    bool is_ordered = true;
    original.on_rows(0, segment.length, [&] {
      is_ordered = order.check(call_.operators[0], keys, segment.length, positions, &witness);
    });
    if (is_ordered) return;
    cccl_rt::Report report{.what = describe(cccl_rt::Fault::ordering), .witness = witness};
    for (auto& position : report.witness.position) {
      report.values.add(element(keys, position, sorting_.key_size), sorting_.key_size);
      position = original.begin + position * original.stride;
    }
    fail_task(report);
  }

  const Code& code_;
  const Call& call_;
  Layout layout_;
  Ports in_;
  Ports out_;
  std::optional<RadixOrder> radix_;  // none with a comparator
  std::optional<KeyRanks> ranks_;    // only if the quicksort can serve
  Sorting sorting_;
  std::byte* free_;  // the rest of the temporary storage
  std::unique_ptr<std::byte[]> extra_;
  bool works_in_outputs_ = false;
  TaskGroup tasks_;
};

}  // namespace

size_t sort_storage(const Spec& spec, const Call& call) {
  const uint64_t copies =
      (outputs_are_arrays(spec) ? 0 : 1) + (inputs_are_spare(spec, call) ? 0 : 1);
  return limits::kAlignment + copy_bytes(spec, call.n) * copies +
         (has_comparator(spec) ? 0 : radix_counter_bytes(call.n));
}

void sort_all(const Code& code, const Call& call) {
  if (call.n != 0) Sort(code, call, Layout::whole).run();
}

void sort_segments(const Code& code, const Call& call) {
  if (call.shape.count == 0) return;
  if (has_offsets(code.spec)) return Sort(code, call, Layout::offsets).run();
  const bool has_columns = call.shape.inner > 1 && call.shape.length > 1;
  if (call.n != 0) Sort(code, call, has_columns ? Layout::columns : Layout::rows).run();
}

}  // namespace cccl_c::cpu
