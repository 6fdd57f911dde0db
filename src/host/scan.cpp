// Scan in one pass over memory: a task scans a tile on its own, learns the total of all earlier
// tiles, and prepends that while the tile is still in the cache.
#include <sched.h>

#include <mutex>

#include "host/algorithms.hpp"

namespace cccl_c::host {
namespace {

constexpr uint64_t kTileBytes = 32 << 10;
constexpr int kSpinsBeforeYield = 4096;

// Folds the tiles' totals strictly from left to right. The task whose turn it is also takes the
// turns of those that wait behind it, so a waiting thread that loses its core holds up no other.
class Chain {
 public:
  Chain(const Code& code, const Call& call, const Crew& crew)
      : fold_(code.leaves.fold),
        state_(code.state(call)),
        size_(code.spec.operand.size),
        crew_(crew),
        has_carry_(code.spec.init_kind != CCCL_NO_INIT) {
    if (has_carry_) std::memcpy(carry_.data, call.init, size_);
  }

  // Trades a tile's total for that of all before it. False if the run has failed.
  bool trade(uint64_t tile, Value& value) {
    Ticket mine{tile, value};
    if (queue_unless_next(mine)) return wait(mine);

    Value total;
    swap_with_carry(value, total);
    do {
      // Outside the lock, since the operator may not return.
      if (std::exchange(has_carry_, true)) fold_.prepend(state_, carry_.data, total.data, 1);
      std::memcpy(carry_.data, total.data, size_);
    } while (serve_next(total));
    return true;
  }

 private:
  struct Ticket {
    uint64_t tile;
    Value& value;
    Ticket* next = nullptr;
    std::atomic<bool> served = false;
  };

  void swap_with_carry(Value& value, Value& total) const {
    std::memcpy(total.data, value.data, size_);
    std::memcpy(value.data, carry_.data, size_);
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

  bool serve_next(Value& total) {
    const std::lock_guard lock(mutex_);
    Ticket* ticket = take(++turn_);
    if (ticket == nullptr) return false;
    swap_with_carry(ticket->value, total);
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

  const rt::FoldLeaves& fold_;
  const void* state_;
  uint64_t size_;
  const Crew& crew_;

  std::mutex mutex_;
  uint64_t turn_ = 0;
  Ticket* waiting_ = nullptr;
  // These belong to the task whose turn it is.
  bool has_carry_;
  Value carry_;
};

}  // namespace

void scan(const Code& code, const Call& call) {
  if (call.n == 0) return;
  const Spec& spec = code.spec;
  const rt::FoldLeaves& fold = code.leaves.fold;
  const void* state = code.state(call);
  const uint64_t size = spec.operand.size;
  const Port in(spec.data.in, call.in, code.leaves.read, spec.operand);
  const Port out(spec.data.out, call.out, code.leaves.write, spec.operand);
  const Parts tiles{call.n, kTileBytes / size};
  const bool has_init = spec.init_kind != CCCL_NO_INIT;
  const bool exclusive = has_init && !spec.inclusive;
  Crew crew(spec, code.throwers, call.n * size,
            in.same_place_as(out) ? Aftermath::input_overwritten : Aftermath::output_incomplete);
  Chain chain(code, call, crew);

  crew.for_each(tiles.count(), [&](uint64_t tile) {
    const uint64_t begin = tiles.begin(tile);
    const uint64_t count = tiles.size(tile);
    Buffer<kTileBytes> buffer;
    std::byte* results = out.array_or(begin, buffer.data);
    std::byte* values = in.view(begin, count, buffer.data);

    Value before;
    if (exclusive) {
      // Its results lie one place on, which in place takes a move.
      std::memcpy(before.data, element(values, count - 1, size), size);
      if (count > 1) {
        fold.scan(state, values, count - 1, values == results ? results : results + size);
        if (values == results) std::memmove(results + size, results, (count - 1) * size);
        fold.prepend(state, element(results, count - 1, size), before.data, 1);
      }
    } else {
      fold.scan(state, values, count, results);
      std::memcpy(before.data, element(results, count - 1, size), size);
    }
    if (!chain.trade(tile, before)) return;

    if (exclusive) {
      std::memcpy(results, before.data, size);
      if (count > 1) fold.prepend(state, before.data, results + size, count - 1);
    } else if (has_init || tile != 0) {
      fold.prepend(state, before.data, results, count);
    }
    out.write(begin, count, results);
  });
}

}  // namespace cccl_c::host
