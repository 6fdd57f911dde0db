#include "algorithms/unique_by_key/unique_by_key.hpp"
#include "cpu/compaction.hpp"

namespace cccl_c::unique_by_key {

using namespace cpu;

void run_on_cpu(const Code& code, const Call& call) {
  const Port keys_in(code, call, kKeysIn);
  const Port values_in(code, call, kValuesIn);
  const bool has_values = !code.spec.iterators[kValuesIn].is_absent();
  const Mapper equal(code, call, 0);
  TaskGroup tasks(code, call, Compaction::bytes_of(code, call));
  Compaction compaction(code, call, tasks);

  compaction.for_each_tile([&](uint64_t tile, uint64_t begin, uint64_t count) {
    TileFrame frame;
    auto& input = frame.make<TileBuffer>();
    auto& kept = frame.make<TileBuffer>();
    auto& flags = frame.make<Flags>();
    std::byte* keys = read_and_flag_heads(keys_in, equal, begin, count, input, flags);
    const auto& heads = frame.make<Selection>(flags, count);
    std::array<Compaction::Part, 2> parts{{{kKeysOut, heads.count()}, {kValuesOut, heads.count()}}};
    if (!compaction.place(tile, std::span(parts).first(has_values ? 2 : 1))) return;
    compaction.write(parts[0], heads.gather(keys, keys_in.element_size(), kept.data));
    if (!has_values) return;
    std::byte* values = values_in.view(begin, count, input.data);
    compaction.write(parts[1], heads.gather(values, values_in.element_size(), kept.data));
  });
  compaction.finish(kCountOut, {kKeysOut});
}

}  // namespace cccl_c::unique_by_key
