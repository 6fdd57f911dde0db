#include "lifecycle/history.hpp"

#include <array>
#include <atomic>

namespace cccl_c::history {
namespace {

constexpr int kMostNamed = 5;

// No lock: a reader that meets a writer gets a wrong count in a message, at worst.
struct Event {
  std::atomic<cccl_stream_t> stream;
  std::atomic<const char*> function;  // null for a synchronize
  std::atomic<uint64_t> n;
};

constinit std::array<Event, 256> ring{};
constinit std::atomic<uint64_t> events = 0;

}  // namespace

void note_run(cccl_stream_t stream, const char* function, uint64_t n) noexcept {
  Event& event = ring[events.fetch_add(1, std::memory_order_relaxed) % ring.size()];
  event.stream.store(stream, std::memory_order_relaxed);
  event.function.store(function, std::memory_order_relaxed);
  event.n.store(n, std::memory_order_relaxed);
}

void note_synchronize(cccl_stream_t stream) noexcept { note_run(stream, nullptr, 0); }

void name_suspects(Error& error, cccl_stream_t stream) noexcept {
  if (error.status() != CCCL_ERROR_CONTEXT_LOST) return;
  error.edit([&](ErrorDetails& details) {
    int named = 0;
    const uint64_t end = events;
    for (uint64_t age = 1; age <= std::min<uint64_t>(end, ring.size()); ++age) {
      const Event& event = ring[(end - age) % ring.size()];
      if (event.stream != stream) continue;
      const char* function = event.function;
      if (function == nullptr || named == kMostNamed) return;
      details.message += named++ == 0 ? "; recent calls on this stream, latest first: " : ", ";
      details.message += fmt::format("{} ({} items)", function, event.n.load());
    }
  });
}

}  // namespace cccl_c::history
