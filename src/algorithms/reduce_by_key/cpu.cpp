#include "algorithms/reduce_by_key/reduce_by_key.hpp"
#include "cpu/combiner.hpp"
#include "cpu/compaction.hpp"

namespace cccl_c::reduce_by_key {
namespace {

using namespace cpu;

// The run that is open at a tile's end.
struct OpenRun {
  bool starts_in_tile;
  Value total;  // of its values in the tile; after the trade, of the run that is open before it
};

class OpenRuns final : public Chain {
 public:
  OpenRuns(const Combiner& fold, const TaskGroup& tasks) : Chain(tasks), fold_(fold), open_(fold) {}

 private:
  void exchange(void* value) override {
    OpenRun& run = *static_cast<OpenRun*>(value);
    fold_.copy(latest_.data, run.total.data);
    open_.read(run.total.data);
    if (run.starts_in_tile) open_.clear();
  }
  void advance() override { open_.add(latest_.data); }

  const Combiner& fold_;
  RunningTotal open_;
  Value latest_;
};

}  // namespace

void run_on_cpu(const Code& code, const Call& call) {
  const Port keys_in(code, call, kKeysIn);
  const Port values_in(code, call, kValuesIn);
  const Mapper equal(code, call, kEquality);
  const Combiner fold(code, call, kReduction);
  TaskGroup tasks(code, call, Compaction::bytes_of(code, call));
  Compaction compaction(code, call, tasks);
  TileFrame outer;
  auto& open_runs = outer.make<OpenRuns>(fold, tasks);

  compaction.for_each_tile([&](uint64_t tile, uint64_t begin, uint64_t count) {
    TileFrame frame;
    auto& buffers = frame.make<std::array<TileBuffer, 3>>();
    auto& flags = frame.make<Flags>();
    std::byte* keys = read_and_flag_heads(keys_in, equal, begin, count, buffers[0], flags);
    const auto& heads = frame.make<Selection>(flags, count);
    const uint64_t runs = heads.count();

    // Total i is of the values that lie before head i, and the last one of those that remain.
    std::byte* values = values_in.view(begin, count, buffers[1].data);
    std::byte* totals = buffers[2].data;
    uint64_t from = 0;
    uint64_t to = 0;
    located(
        [&] {
          for (uint64_t i = 0; i <= runs; ++i, from = to) {
            to = i < runs ? heads[i] : count;
            if (to != from) fold.reduce(fold.at(values, from), to - from, fold.at(totals, i));
          }
        },
        [&](uint64_t, Place& place) { place = {.begin = begin + from, .end = begin + to}; });
    auto& open = frame.make<OpenRun>();
    open.starts_in_tile = runs != 0;
    fold.copy(open.total.data, fold.at(totals, runs));
    bool has_total = false;
    Segment::whole(call.n).on_rows(0, call.n, [&] {
      has_total = open_runs.trade(tile, &open);
      if (!has_total || tile == 0) return;
      flags[0] != 0 ? fold.copy(totals, open.total.data) : fold.prepend(open.total.data, totals);
    });
    if (!has_total) return;

    // A tile writes the runs that end in it: none at the input's first head, and one at its end.
    const uint64_t skipped = tile == 0 ? 1 : 0;
    const uint64_t ended = runs - skipped + (begin + count == call.n ? 1 : 0);
    std::array<Compaction::Part, 2> parts{{{kKeysOut, runs}, {kValuesOut, ended}}};
    if (!compaction.place(tile, parts)) return;
    compaction.write(parts[0], heads.gather(keys, keys_in.element_size(), buffers[1].data));
    compaction.write(parts[1], fold.at(totals, skipped));
  });
  compaction.finish(kCountOut, {kKeysOut});
}

}  // namespace cccl_c::reduce_by_key
