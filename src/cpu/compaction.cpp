#include "cpu/compaction.hpp"

#include <numeric>

#include "cpu/exceptions.hpp"
#include "cpu/pages.hpp"

namespace cccl_c::cpu {
namespace {

// Compacting an element takes at least this many times as long as summing it.
constexpr uint64_t kRelativeCost = 2;
constexpr uint64_t kAhead = 256 << 10;

// For each set of eight flags, the positions of those that are set.
constexpr auto kPositions = [] {
  std::array<std::array<uint16_t, 8>, 256> table{};
  for (unsigned mask = 0; mask < 256; ++mask) {
    unsigned count = 0;
    for (uint16_t bit = 0; bit < 8; ++bit) {
      if ((mask >> bit & 1) != 0) table[mask][count++] = bit;
    }
  }
  return table;
}();

}  // namespace

void Selection::select(const Flags& flags, uint64_t length, bool wanted) {
  const uint64_t set =
      std::accumulate(flags.begin(), flags.begin() + length, uint16_t{0},
                      [](uint16_t sum, uint8_t flag) -> uint16_t { return sum + flag; });
  count_ = wanted ? set : length - set;
  is_all_ = count_ == length;
  if (is_all_ || count_ == 0) return;

  // Blocks with nothing wanted are skipped. In the others no branch depends on the data: each step
  // writes eight entries, and keeps those that count.
  using Eight [[gnu::vector_size(16)]] = uint16_t;
  constexpr uint64_t kOnes = 0x0101010101010101;
  uint16_t* next = positions_.data();
  uint64_t i = 0;
  for (std::array<uint64_t, 8> block{}; i + sizeof block <= length; i += sizeof block) {
    std::memcpy(block.data(), &flags[i], sizeof block);
    uint64_t any = 0;
    for (uint64_t& bytes : block) any |= bytes ^= wanted ? 0 : kOnes;
    if (any == 0) continue;
    Eight first = Eight{} + static_cast<uint16_t>(i);
    for (const uint64_t bytes : block) {
      // The products move the flags' bits, and then their sum, into the top byte.
      Eight entries;
      std::memcpy(&entries, &kPositions[bytes * 0x0102040810204080 >> 56], sizeof entries);
      entries += first;
      std::memcpy(next, &entries, sizeof entries);
      next += bytes * kOnes >> 56;
      first += 8;
    }
  }
  for (; i < length; ++i) {
    if ((flags[i] != 0) == wanted) *next++ = i;
  }
}

std::byte* Selection::gather(std::byte* from, uint64_t size, std::byte* buffer) const {
  if (is_all_) return from;
  cpu::gather(from, std::span(positions_.data(), count_), size, buffer);
  return buffer;
}

std::byte* read_and_flag_heads(const Port& keys, const Mapper& equal, uint64_t begin,
                               uint64_t count, TileBuffer& buffer, Flags& heads) {
  // Each key is compared with the one before it, which the input's first key lacks.
  const uint64_t first = begin == 0 ? 1 : 0;
  const uint64_t size = keys.element_size();
  std::byte* earlier = keys.view(begin + first - 1, count - first + 1, buffer.data);
  heads[0] = 0;
  equal(begin + first, count - first, earlier, earlier + size, heads.data() + first);
  for (uint64_t i = 0; i < count; ++i) heads[i] ^= 1;
  return earlier + (1 - first) * size;
}

Compaction::Compaction(const Code& code, const Call& call, TaskGroup& tasks)
    : Chain(tasks),
      code_(code),
      call_(call),
      tasks_(tasks),
      tiles_{call.n, std::min(kTileBytes / widest_element(code.spec), kMostItemsInTile)},
      limits_(call.limits) {}

uint64_t Compaction::bytes_of(const Code& code, const Call& call) {
  return call.n * widest_element(code.spec) * kRelativeCost;
}

bool Compaction::place(uint64_t tile, std::span<Part> parts) { return trade(tile, &parts); }

// Only the system knows where host memory ends, so each page is tried before it is written.
void Compaction::exchange(void* value) {
  for (Part& part : *static_cast<std::span<Part>*>(value)) {
    uint64_t& limit = limits_.at(part.slot);
    part.offset = totals_.at(part.slot);
    totals_.at(part.slot) += part.count;
    part.count = std::min(part.count, limit - std::min(limit, part.offset));
    const Iterator& output = code_.spec.iterators[part.slot];
    if (output.custom || part.count == 0) continue;
    const uint64_t size = output.value.size;
    const uint64_t needed = (part.offset + part.count) * size;
    uint64_t& writable = writable_bytes_.at(part.slot);
    if (writable < needed) {
      const void* rest = element(call_.iterators.at(part.slot), writable, 1);
      // This holds up every tile, so ask ahead for as much again, within reason.
      const uint64_t most = std::min(limit, tiles_.n) * size;
      const uint64_t wanted =
          std::max(needed, std::min(most, writable + std::min(writable, kAhead)));
      writable += writable_bytes(rest, wanted - writable);
    }
    if (writable >= needed) continue;
    limit = writable / size;
    part.count = limit - part.offset;
  }
}

void Compaction::write(const Part& part, std::byte* elements) const {
  if (part.count != 0) Port(code_, call_, part.slot).write(part.offset, part.count, elements);
}

void Compaction::finish(Slot counts, std::initializer_list<Slot> counted) {
  tasks_.once([&] {
    const Port out(code_, call_, counts);
    uint64_t index = 0;
    for (const Slot slot : counted) {
      const uint64_t total = totals_.at(slot);
      check_limit(counts, total);
      Buffer<sizeof total> bytes;
      std::memcpy(bytes.data, &total, sizeof total);  // a narrower count takes the low ones
      out.write(index++, 1, bytes.data);
    }
    for (const Slot slot : slots_of(code_.spec.iterators)) check_limit(slot, totals_.at(slot));
  });
}

void Compaction::check_limit(Slot slot, uint64_t total) const {
  if (total <= limits_.at(slot)) return;
  fail_task({.what = describe(cccl_rt::Fault::over_limit),
             .line = slot,
             .numbers = {total, limits_.at(slot)}});
}

}  // namespace cccl_c::cpu
