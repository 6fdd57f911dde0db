#include "algorithms/select/select.hpp"
#include "cpu/compaction.hpp"

namespace cccl_c::selection {

using namespace cpu;

void run_on_cpu(const Code& code, const Call& call) {
  const bool has_flags = code.spec.operators.empty();
  const Slot out = has_flags ? 2 : 1;
  const Port in(code, call, 0);
  const uint64_t size = in.element_size();
  const bool may_be_in_place = failure_state(code.spec, call) != FailureState::output_incomplete;
  TaskGroup tasks(code, call, Compaction::bytes_of(code, call));
  Compaction compaction(code, call, tasks);

  compaction.for_each_tile([&](uint64_t tile, uint64_t begin, uint64_t count) {
    TileFrame frame;
    auto& input = frame.make<TileBuffer>();
    auto& buffer = frame.make<TileBuffer>();
    auto& flags = frame.make<Flags>();
    std::byte* elements = in.view(begin, count, input.data);
    if (has_flags) {
      std::byte* given = Port(code, call, 1).view(begin, count, buffer.data);
      builtin_truth(code.spec.working_type(1))(given, 0, flags.data(), 0, count);
    } else {
      Mapper(code, call, 0)(begin, count, elements, nullptr, flags.data());
    }
    const auto& selection = frame.make<Selection>(flags, count);
    std::byte* kept = selection.gather(elements, size, buffer.data);
    // Once this tile has its place, later ones may overwrite its input.
    if (may_be_in_place && kept == elements) {
      std::memcpy(buffer.data, elements, count * size);
      kept = buffer.data;
    }
    std::array<Compaction::Part, 1> parts{{{out, selection.count()}}};
    if (compaction.place(tile, parts)) compaction.write(parts[0], kept);
  });
  compaction.finish(out + 1, {out});
}

}  // namespace cccl_c::selection
