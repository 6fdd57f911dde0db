#include "lifecycle/history.hpp"

#include <algorithm>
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
  std::array<std::atomic<char>, 32> code;  // the start of a name of the caller's; may be empty
};

constinit std::array<Event, 256> ring{};
constinit std::atomic<uint64_t> events = 0;

// The first operator that is the caller's, or else the first such iterator.
std::string_view name_of_code(const Spec& spec) {
  for (const Operator& op : spec.operators) {
    if (op.function) return op.function->name;
  }
  for (const Iterator& iterator : spec.iterators) {
    if (iterator.custom) return iterator.custom->dereference.name;
  }
  return {};
}

void note(cccl_stream_t stream, const char* function, uint64_t n, std::string_view code) {
  Event& event = ring[events.fetch_add(1, std::memory_order_relaxed) % ring.size()];
  event.stream.store(stream, std::memory_order_relaxed);
  event.function.store(function, std::memory_order_relaxed);
  event.n.store(n, std::memory_order_relaxed);
  for (size_t i = 0; i < std::min(code.size() + 1, event.code.size()); ++i) {
    event.code[i].store(i < code.size() ? code[i] : '\0', std::memory_order_relaxed);
  }
}

}  // namespace

void note_run(const Spec& spec, const Call& call) noexcept {
  note(call.stream, call.function, call.n, name_of_code(spec));
}

void note_synchronize(cccl_stream_t stream) noexcept { note(stream, nullptr, 0, {}); }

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
      const std::string code(
          event.code.begin(),
          std::ranges::find(event.code, '\0', [](const std::atomic<char>& c) { return c.load(); }));
      details.message += fmt::format("{} ({} items{})", function, event.n.load(),
                                     code.empty() ? "" : fmt::format(", with \"{}\"", code));
    }
  });
}

}  // namespace cccl_c::history
