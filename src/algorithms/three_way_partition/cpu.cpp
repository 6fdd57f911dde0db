#include "algorithms/three_way_partition/three_way_partition.hpp"
#include "cpu/compaction.hpp"

namespace cccl_c::three_way_partition {

using namespace cpu;

void run_on_cpu(const Code& code, const Call& call) {
  const Port in(code, call, kIn);
  const uint64_t size = in.element_size();
  const Mapper is_first(code, call, kIsFirst);
  const Mapper is_second(code, call, kIsSecond);
  TaskGroup tasks(code, call, Compaction::bytes_of(code, call));
  Compaction compaction(code, call, tasks);

  compaction.for_each_tile([&](uint64_t tile, uint64_t begin, uint64_t count) {
    TileFrame frame;
    auto& buffers = frame.make<std::array<TileBuffer, 3>>();
    auto& flags = frame.make<std::array<Flags, 2>>();
    std::byte* elements = in.view(begin, count, buffers[0].data);
    is_first(begin, count, elements, nullptr, flags[0].data());

    // The second predicate sees only what the first one rejects.
    auto& selection = frame.make<Selection>(flags[0], count, false);
    const uint64_t rejected = selection.count();
    std::byte* rejects = selection.gather(elements, size, buffers[1].data);
    located([&] { is_second(begin, rejected, rejects, nullptr, flags[1].data()); },
            [&](uint64_t, Place& place) {
              const uint64_t first = cccl_rt::element_of(kIn, begin);
              place = place.element != 0 ? Place{first + selection[place.element - first]}
                                         : Place{.begin = begin, .end = begin + count};
            });

    selection.select(flags[1], rejected);
    std::array<Compaction::Part, 3> parts{{{kFirstOut, count - rejected},
                                           {kSecondOut, selection.count()},
                                           {kRestOut, rejected - selection.count()}}};
    if (!compaction.place(tile, parts)) return;
    compaction.write(parts[1], selection.gather(rejects, size, buffers[2].data));
    selection.select(flags[1], rejected, false);
    compaction.write(parts[2], selection.gather(rejects, size, buffers[2].data));
    selection.select(flags[0], count);
    compaction.write(parts[0], selection.gather(elements, size, buffers[2].data));
  });
  compaction.finish(kCountsOut, {kFirstOut, kSecondOut});
}

}  // namespace cccl_c::three_way_partition
