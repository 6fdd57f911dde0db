// Scan in one pass over memory: a task scans a tile on its own, learns the total of all earlier
// tiles, and prepends that while the tile is still in the cache.
#include "cpu/chain.hpp"
#include "cpu/folds.hpp"

namespace cccl_c::cpu {
namespace {

constexpr uint64_t kTileBytes = 32 << 10;

// The scan of one tile. A struct may hold floats, and so may a row. These are scanned in short
// groups, which keeps rounding errors small. Primitive floats are grouped by their own step.
class TileScan {
 public:
  TileScan(const Combiner& fold, uint64_t count)
      : fold_(fold), groups_{count, needs_groups(fold) ? kGroup : kTileBytes} {}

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

  static bool needs_groups(const Combiner& fold) {
    return fold.type.is_struct() || (fold.width != 1 && fold.type.facts().is_float);
  }

  const Combiner& fold_;
  Parts groups_;
  Value totals_;  // several groups take at most 2 / kGroup of a tile
};

class Totals final : public Chain {
 public:
  // `init` may be null.
  Totals(const Combiner& fold, const void* init, const TaskGroup& tasks)
      : Chain(tasks), fold_(fold), earlier_(fold) {
    if (init == nullptr) return;
    fold_.copy(latest_.data, init);
    earlier_.add(latest_.data);
  }

 private:
  void exchange(void* value) override {
    fold_.copy(latest_.data, value);
    earlier_.read(value);
  }
  void advance() override { earlier_.add(latest_.data); }

  const Combiner& fold_;
  RunningTotal earlier_;
  Value latest_;
};

}  // namespace

void scan_all(const Folding& job, bool exclusive, TaskGroup& tasks) {
  const Combiner& fold = job.fold;
  const void* init = job.init;
  const uint64_t size = fold.size;
  const Parts tiles{job.segment.length, kTileBytes / size};
  const bool is_alone = job.segment.length <= tiles.length;
  TileFrame outer;
  auto& totals = outer.make<Totals>(fold, is_alone ? nullptr : init, tasks);

  tasks.for_each(tiles.count(), [&](uint64_t tile) {
    const uint64_t begin = tiles.begin(tile);
    const uint64_t count = tiles.size(tile);
    TileFrame frame;
    auto& buffer = frame.make<Buffer<kTileBytes>>();
    std::byte* results = job.out.array_or(begin, buffer.data);
    std::byte* values = job.in.view(begin, count, buffer.data);

    auto& local = frame.make<TileScan>(fold, exclusive ? count - 1 : count);
    auto& before = frame.make<Value>();
    job.segment.on_rows(begin, begin + count, [&] {
      if (!exclusive) return fold.copy(before.data, local.start(values, results));
      // Its results lie one place on, which in place takes a move.
      fold.copy(before.data, fold.at(values, count - 1));
      if (count > 1) {
        fold.prepend(local.start(values, values == results ? results : results + size),
                     before.data);
        if (values == results) std::memmove(results + size, results, (count - 1) * size);
      }
    });
    if (is_alone && init != nullptr) fold.copy(before.data, init);
    // A tile may add the totals of later ones, which are waiting for it.
    bool has_total = is_alone;
    if (!is_alone)
      job.segment.on_rows(0, tiles.n, [&] { has_total = totals.trade(tile, before.data); });
    if (!has_total) return;

    job.segment.on_rows(0, begin + count, [&] {
      if (exclusive) {
        fold.copy(results, before.data);
        if (count > 1) local.finish(before.data, results + size);
      } else {
        local.finish(init != nullptr || tile != 0 ? before.data : nullptr, results);
      }
    });
    job.out.write(begin, count, results);
  });
}

}  // namespace cccl_c::cpu
