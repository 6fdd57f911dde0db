// Sort: bring the elements into arrays, sort those, and deliver the result.
#include "cpu/sort.hpp"

#include <memory>
#include <optional>

#include "cpu/exceptions.hpp"

namespace cccl_c::host {
namespace {

constexpr uint64_t kCopyBytes = 256 << 10;
constexpr uint64_t kChecksInTask = 4096;
// Sorting an element takes at least this many times as long as summing it.
constexpr uint64_t kRelativeCost = 4;

uint64_t item_size(const Spec& spec) { return spec.items ? spec.items->in.value.size : 0; }

uint64_t copy_bytes(const Spec& spec, uint64_t n) {
  return padded(n * spec.operand.size) + padded(n * item_size(spec));
}

// Whether the outputs can serve as working memory. If only one could, a failure would part the
// keys from their items.
bool outputs_are_arrays(const Spec& spec) {
  return Port::is_array_of(spec.data.out, spec.operand) &&
         (!spec.items || Port::is_array_of(spec.items->out, spec.items->in.value));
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
        in_{{spec().data.in, call.in, code.leaves.read, spec().operand}},
        out_{{spec().data.out, call.out, code.leaves.write, spec().operand}},
        sorting_{call.n, spec().operand.size, item_size(spec())},
        copies_{call.n, kCopyBytes / sorting_.pair_size()},
        free_(aligned(call.storage)),
        crew_(spec(), code.throwers, call.n * sorting_.pair_size() * kRelativeCost,
              Aftermath::elements_kept) {
    if (const auto& items = spec().items) {
      in_.items.emplace(items->in, call.in_items, code.leaves.read_items, items->in.value);
      out_.items.emplace(items->out, call.out_items, code.leaves.write_items, items->in.value);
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
    if (code_.digits != nullptr) {
      radix_sort(sorting_, code_.digits, free_, crew_);
    } else {
      merge();
    }
    deliver();
    if (code_.digits == nullptr && call_.mode == CCCL_CHECK_STRICT) check_order();
  }

 private:
  [[nodiscard]] const Spec& spec() const { return code_.spec; }

  // With one side in place, a comparator's failure would leave it reordered and the other not.
  [[nodiscard]] bool could_part_pairs() const {
    return code_.digits == nullptr && in_.items &&
           in_.keys.same_place_as(out_.keys) != in_.items->same_place_as(*out_.items);
  }

  rt::Columns take_copy() {
    std::byte* keys = std::exchange(free_, free_ + copy_bytes(spec(), call_.n));
    return {keys, spec().items ? keys + padded(call_.n * sorting_.key_size) : nullptr};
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
    crew_.for_each(copies_.count(), [&](uint64_t part) {
      const rt::Columns to = sorting_.from(sorting_.spare, copies_.begin(part));
      in_.keys.read(copies_.begin(part), copies_.size(part), to.keys);
      if (in_.items) in_.items->read(copies_.begin(part), copies_.size(part), to.items);
    });
    sorting_.current = sorting_.spare;
  }

  void merge() {
    try {
      merge_sort(sorting_, code_.leaves.order, code_.state(call_), crew_);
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
      crew_.for_each(copies_.count(),
                     [&](uint64_t part) { copy_home(copies_.begin(part), copies_.size(part)); });
      sorting_.current = sorting_.home;
    }
    if (works_in_outputs_) return;
    // Pointers last: if an iterator fails, an array that is sorted in place is still untouched.
    const bool keys_first = spec().data.out.custom.has_value();
    if (keys_first) write(in_.keys, out_.keys, sorting_.current.keys, sorting_.key_size);
    if (out_.items) write(*in_.items, *out_.items, sorting_.current.items, sorting_.item_size);
    if (!keys_first) write(in_.keys, out_.keys, sorting_.current.keys, sorting_.key_size);
    crew_.set_aftermath(Aftermath::elements_kept);
  }

  void write(const Port& in, const Port& out, void* sorted, uint64_t size) {
    crew_.set_aftermath(in.same_place_as(out) ? Aftermath::input_overwritten
                                              : Aftermath::elements_kept);
    crew_.for_each(copies_.count(), [&](uint64_t part) {
      const uint64_t begin = copies_.begin(part);
      out.write(begin, copies_.size(part), element(sorted, begin, size));
    });
  }

  void check_order() {
    const Parts parts{call_.n, kChecksInTask};
    crew_.for_each(parts.count(), [&](uint64_t part) {
      cccl_rt::Witness witness{};
      if (!code_.leaves.order.check(code_.state(call_), sorting_.current.keys, call_.n,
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
  Crew crew_;
};

}  // namespace

size_t sort_storage(const Spec& spec, uint64_t n) {
  return limits::kAlignment + copy_bytes(spec, n) * (outputs_are_arrays(spec) ? 1 : 2) +
         (spec.op.function ? 0 : radix_counter_bytes(n));
}

void sort(const Code& code, const Call& call) {
  if (call.n != 0) Sort(code, call).run();
}

}  // namespace cccl_c::host
