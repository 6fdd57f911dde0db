// Sort: bring the elements into arrays, sort those, and deliver the result.
#include <memory>
#include <optional>

#include "algorithms/merge_sort/cpu_passes.hpp"
#include "algorithms/merge_sort/merge_sort.hpp"
#include "cpu/exceptions.hpp"

namespace cccl_c::merge_sort {
namespace {

constexpr uint64_t kCopyBytes = 256 << 10;
constexpr uint64_t kChecksInTask = 4096;
// Sorting an element takes at least this many times as long as summing it.
constexpr uint64_t kRelativeCost = 4;

uint64_t key_size(const Spec& spec) { return spec.working_type(kKeysIn).size; }
uint64_t item_size(const Spec& spec) { return spec.working_type(kItemsIn).size; }

uint64_t copy_bytes(const Spec& spec, uint64_t n) {
  return padded(n * key_size(spec)) + padded(n * item_size(spec));
}

// Whether the outputs can serve as working memory. If only one could, a failure would part the
// keys from their items.
bool outputs_are_arrays(const Spec& spec) {
  return Port::is_array_of(spec.iterators[kKeysOut], spec.working_type(kKeysOut)) &&
         Port::is_array_of(spec.iterators[kItemsOut], spec.working_type(kItemsOut));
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

class Sort {
 public:
  Sort(const Code& code, const Call& call)
      : code_(code),
        call_(call),
        in_{{code, call, kKeysIn}},
        out_{{code, call, kKeysOut}},
        sorting_{call.n, key_size(spec()), item_size(spec())},
        copies_{call.n, kCopyBytes / sorting_.pair_size()},
        free_(aligned(call.storage)),
        tasks_(code, call, call.n * sorting_.pair_size() * kRelativeCost) {
    if (has_items(spec())) {
      in_.items.emplace(code, call, kItemsIn);
      out_.items.emplace(code, call, kItemsOut);
    }
    sorting_.spare = take_copy();
    works_in_outputs_ = outputs_are_arrays(spec()) && !could_part_pairs();
    if (outputs_are_arrays(spec()) && !works_in_outputs_) {
      // The storage was sized before the addresses were known, and has no room for this copy.
      extra_.reset(new std::byte[limits::kAlignment + copy_bytes(spec(), call.n)]);
      free_ = aligned(extra_.get());
    }
    sorting_.home = works_in_outputs_ ? out_.arrays() : take_copy();
  }

  void run() {
    gather();
    if (has_comparator(spec())) {
      merge();
    } else {
      radix_passes(sorting_, builtin_digits(spec().operators[0].kind, spec().working_type(kKeysIn)),
                   free_, tasks_);
    }
    deliver();
    if (has_comparator(spec()) && call_.mode == CCCL_CHECK_STRICT) check_order();
  }

 private:
  [[nodiscard]] const Spec& spec() const { return code_.spec; }

  // With one side in place, a comparator's failure would leave it reordered and the other not.
  [[nodiscard]] bool could_part_pairs() const {
    return has_comparator(spec()) && in_.items &&
           is_same_place(spec(), call_, kKeysIn, kKeysOut) !=
               is_same_place(spec(), call_, kItemsIn, kItemsOut);
  }

  rt::Columns take_copy() {
    std::byte* keys = std::exchange(free_, free_ + copy_bytes(spec(), call_.n));
    return {keys, has_items(spec()) ? keys + padded(call_.n * sorting_.key_size) : nullptr};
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
    tasks_.for_each(copies_.count(), [&](uint64_t part) {
      const rt::Columns to = sorting_.from(sorting_.spare, copies_.begin(part));
      in_.keys.read(copies_.begin(part), copies_.size(part), to.keys);
      if (in_.items) in_.items->read(copies_.begin(part), copies_.size(part), to.items);
    });
    sorting_.current = sorting_.spare;
  }

  void merge() {
    try {
      merge_passes(sorting_, code_.steps.operators[0].order, call_.operators[0], tasks_);
    } catch (...) {
      // The pass that failed may have overwritten part of an input that is also the output.
      if (sorting_.current.keys == sorting_.spare.keys) copy_home(0, call_.n);
      throw;
    }
  }

  void copy_home(uint64_t begin, uint64_t count) const {
    const rt::Columns from = sorting_.from(sorting_.current, begin);
    const rt::Columns to = sorting_.from(sorting_.home, begin);
    std::memcpy(to.keys, from.keys, count * sorting_.key_size);
    if (out_.items) std::memcpy(to.items, from.items, count * sorting_.item_size);
  }

  void deliver() {
    const bool needs_copy = works_in_outputs_ || sorting_.current.keys == in_.arrays().keys;
    if (needs_copy && sorting_.current.keys != sorting_.home.keys) {
      tasks_.for_each(copies_.count(),
                      [&](uint64_t part) { copy_home(copies_.begin(part), copies_.size(part)); });
      sorting_.current = sorting_.home;
    }
    if (works_in_outputs_) return;
    // Pointers last: if an iterator fails, an array that is sorted in place is still untouched.
    const bool keys_first = spec().iterators[kKeysOut].custom.has_value();
    if (keys_first) write(kKeysIn, kKeysOut, sorting_.current.keys);
    if (out_.items) write(kItemsIn, kItemsOut, sorting_.current.items);
    if (!keys_first) write(kKeysIn, kKeysOut, sorting_.current.keys);
    tasks_.set_failure_state(FailureState::elements_kept);
  }

  void write(Slot in, Slot slot, void* sorted) {
    const Port out(code_, call_, slot);
    tasks_.set_failure_state(is_same_place(spec(), call_, in, slot)
                                 ? FailureState::input_overwritten
                                 : FailureState::elements_kept);
    tasks_.for_each(copies_.count(), [&](uint64_t part) {
      const uint64_t begin = copies_.begin(part);
      out.write(begin, copies_.size(part), element(sorted, begin, out.element_size()));
    });
  }

  void check_order() {
    const Parts parts{call_.n, kChecksInTask};
    tasks_.for_each(parts.count(), [&](uint64_t part) {
      cccl_rt::Witness witness{};
      if (!code_.steps.operators[0].order.check(call_.operators[0], sorting_.current.keys, call_.n,
                                                {parts.begin(part), parts.end(part)}, &witness)) {
        fail_task({.what = describe(cccl_rt::Fault::ordering), .witness = witness});
      }
    });
  }

  const Code& code_;
  const Call& call_;
  Ports in_;
  Ports out_;
  Sorting sorting_;
  Parts copies_;
  std::byte* free_;  // the rest of the temporary storage
  std::unique_ptr<std::byte[]> extra_;
  bool works_in_outputs_ = false;
  TaskGroup tasks_;
};

}  // namespace

size_t cpu_storage(const Spec& spec, const Call& call) {
  const uint64_t n = call.n;
  return limits::kAlignment + copy_bytes(spec, n) * (outputs_are_arrays(spec) ? 1 : 2) +
         (has_comparator(spec) ? 0 : radix_counter_bytes(n));
}

void run_on_cpu(const Code& code, const Call& call) {
  if (call.n != 0) Sort(code, call).run();
}

}  // namespace cccl_c::merge_sort
