#include "cpu/chain.hpp"

#include <sched.h>

#include <utility>

namespace cccl_c::cpu {
namespace {

constexpr int kSpinsBeforeYield = 4096;

}  // namespace

bool Chain::trade(uint64_t tile, void* value) {
  Ticket ticket{tile, value};
  if (queue_unless_next(ticket)) return wait(ticket);
  exchange(value);
  do {
    advance();
  } while (serve_next());
  return true;
}

bool Chain::queue_unless_next(Ticket& ticket) {
  const std::lock_guard lock(mutex_);
  if (ticket.tile == turn_) return false;
  ticket.next = std::exchange(waiting_, &ticket);
  return true;
}

// Removes a tile's ticket from the list. Null if it is not there.
Chain::Ticket* Chain::take(uint64_t tile) {
  Ticket** link = &waiting_;
  while (*link != nullptr && (*link)->tile != tile) link = &(*link)->next;
  return *link != nullptr ? std::exchange(*link, (*link)->next) : nullptr;
}

bool Chain::serve_next() {
  const std::lock_guard lock(mutex_);
  Ticket* ticket = take(++turn_);
  if (ticket == nullptr) return false;
  exchange(ticket->value);
  ticket->served.store(true, std::memory_order_release);
  return true;
}

bool Chain::wait(const Ticket& ticket) {
  for (uint64_t spins = 0; !ticket.served.load(std::memory_order_acquire); ++spins) {
    if (spins < kSpinsBeforeYield) continue;
    if (Tracker::should_stop() || tasks_.stopped()) {
      const std::lock_guard lock(mutex_);
      take(ticket.tile);
      return false;
    }
    sched_yield();
  }
  return true;
}

}  // namespace cccl_c::cpu
