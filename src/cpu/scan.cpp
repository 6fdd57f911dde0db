// Scan in one pass over memory: a task scans a tile on its own, learns the total of all earlier
// tiles, and prepends that while the tile is still in the cache.
#include <sched.h>

#include <mutex>

#include "cpu/algorithms.hpp"

namespace cccl_c::host {
namespace {

constexpr uint64_t kTileBytes = 32 << 10;
constexpr int kSpinsBeforeYield = 4096;

// The operator, on elements of its size.
struct Combiner {
  const rt::FoldLeaves& leaves;
  const void* state;
  uint64_t size;

  [[nodiscard]] std::byte* at(void* values, uint64_t i) const { return element(values, i, size); }
  void copy(void* to, const void* from) const { std::memcpy(to, from, size); }
  void scan(const void* values, uint64_t count, void* results) const {
    if (count != 0) leaves.scan(state, values, count, results);
  }
  void prepend(const void* left, void* values, uint64_t count = 1) const {
    if (count != 0) leaves.prepend(state, left, values, count);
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

// The scan of one tile. A struct may hold floats, so it is scanned in short groups, which keeps
// rounding errors small. Primitive floats are grouped by their own step.
class TileScan {
 public:
  TileScan(const Combiner& fold, const Type& type, uint64_t count)
      : fold_(fold), groups_{count, type.is_struct() ? kGroup : kTileBytes} {}

  // Scans each group on its own, and gives the tile's total.
  const std::byte* start(void* values, void* results) {
    for (uint64_t i = 0; i < groups_.count(); ++i) {
      const uint64_t begin = groups_.begin(i);
      fold_.scan(fold_.at(values, begin), groups_.size(i), fold_.at(results, begin));
      fold_.copy(fold_.at(totals_.data, i), fold_.at(results, groups_.end(i) - 1));
    }
    fold_.scan(totals_.data, groups_.count(), totals_.data);
    return fold_.at(totals_.data, groups_.count() - 1);
  }

  // Prepends to each group all that precedes it. `before` is null for the start of the input.
  void finish(const void* before, void* results) {
    if (before != nullptr) {
      fold_.prepend(before, results, groups_.size(0));
      fold_.prepend(before, totals_.data, groups_.count() - 1);
    }
    for (uint64_t i = 1; i < groups_.count(); ++i) {
      fold_.prepend(fold_.at(totals_.data, i - 1), fold_.at(results, groups_.begin(i)),
                    groups_.size(i));
    }
  }

 private:
  static constexpr uint64_t kGroup = 64;

  const Combiner& fold_;
  Parts groups_;
  Value totals_;  // several groups take at most 2 / kGroup of a tile
};

// Folds the tiles' totals in order. The task whose turn it is also takes the turns of those that
// wait behind it, so a waiting thread that loses its core holds up no other.
class Chain {
 public:
  // `init` may be null.
  Chain(const Combiner& fold, const void* init, const Crew& crew)
      : fold_(fold), crew_(crew), carry_(fold) {
    if (init == nullptr) return;
    fold_.copy(total_.data, init);
    carry_.add(total_.data);
  }

  // Trades a tile's total for that of all before it. False if the run has failed.
  bool trade(uint64_t tile, Value& value) {
    Ticket mine{tile, value};
    if (queue_unless_next(mine)) return wait(mine);

    swap_with_carry(value);
    do {
      carry_.add(total_.data);  // outside the lock, since the operator may not return
    } while (serve_next());
    return true;
  }

 private:
  struct Ticket {
    uint64_t tile;
    Value& value;
    Ticket* next = nullptr;
    std::atomic<bool> served = false;
  };

  void swap_with_carry(Value& value) {
    fold_.copy(total_.data, value.data);
    carry_.read(value.data);
  }

  bool queue_unless_next(Ticket& ticket) {
    const std::lock_guard lock(mutex_);
    if (ticket.tile == turn_) return false;
    ticket.next = std::exchange(waiting_, &ticket);
    return true;
  }

  // Removes a tile's ticket from the list. Null if it is not there.
  Ticket* take(uint64_t tile) {
    Ticket** link = &waiting_;
    while (*link != nullptr && (*link)->tile != tile) link = &(*link)->next;
    return *link != nullptr ? std::exchange(*link, (*link)->next) : nullptr;
  }

  bool serve_next() {
    const std::lock_guard lock(mutex_);
    Ticket* ticket = take(++turn_);
    if (ticket == nullptr) return false;
    swap_with_carry(ticket->value);
    ticket->served.store(true, std::memory_order_release);
    return true;
  }

  bool wait(const Ticket& ticket) {
    for (uint64_t spins = 0; !ticket.served.load(std::memory_order_acquire); ++spins) {
      if (spins < kSpinsBeforeYield) continue;
      if (crew_.stopped()) {
        const std::lock_guard lock(mutex_);
        take(ticket.tile);
        return false;
      }
      sched_yield();
    }
    return true;
  }

  const Combiner& fold_;
  const Crew& crew_;

  std::mutex mutex_;
  uint64_t turn_ = 0;
  Ticket* waiting_ = nullptr;
  // These belong to the task whose turn it is.
  RunningTotal carry_;
  Value total_;
};

}  // namespace

void scan(const Code& code, const Call& call) {
  if (call.n == 0) return;
  const Spec& spec = code.spec;
  const uint64_t size = spec.operand.size;
  const Combiner fold{code.leaves.fold, code.state(call), size};
  const Port in(spec.data.in, call.in, code.leaves.read, spec.operand);
  const Port out(spec.data.out, call.out, code.leaves.write, spec.operand);
  const Parts tiles{call.n, kTileBytes / size};
  const bool has_init = spec.init_kind != CCCL_NO_INIT;
  const bool exclusive = has_init && !spec.inclusive;
  Crew crew(spec, code.throwers, call.n * size,
            scan_aftermath(in.same_place_as(out), spec.data.in.custom || spec.data.out.custom));
  Chain chain(fold, has_init ? call.init : nullptr, crew);

  crew.for_each(tiles.count(), [&](uint64_t tile) {
    const uint64_t begin = tiles.begin(tile);
    const uint64_t count = tiles.size(tile);
    Buffer<kTileBytes> buffer;
    std::byte* results = out.array_or(begin, buffer.data);
    std::byte* values = in.view(begin, count, buffer.data);

    TileScan local(fold, spec.operand, exclusive ? count - 1 : count);
    Value before;
    if (exclusive) {
      // Its results lie one place on, which in place takes a move.
      fold.copy(before.data, fold.at(values, count - 1));
      if (count > 1) {
        fold.prepend(local.start(values, values == results ? results : results + size),
                     before.data);
        if (values == results) std::memmove(results + size, results, (count - 1) * size);
      }
    } else {
      fold.copy(before.data, local.start(values, results));
    }
    if (!chain.trade(tile, before)) return;

    if (exclusive) {
      fold.copy(results, before.data);
      if (count > 1) local.finish(before.data, results + size);
    } else {
      local.finish(has_init || tile != 0 ? before.data : nullptr, results);
    }
    out.write(begin, count, results);
  });
}

}  // namespace cccl_c::host
