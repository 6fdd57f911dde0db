#include "algorithms/segmented_scan/segmented_scan.hpp"
#include "cpu/folds.hpp"
#include "cpu/segments.hpp"

namespace cccl_c::segmented_scan {

using namespace cpu;

void run_on_cpu(const Code& code, const Call& call) {
  constexpr uint64_t kStretchBytes = 16 << 10;
  const Combiner single(code, call, 0);
  const Port in(code, call, kIn);
  const Port out(code, call, kOut);
  const bool exclusive = call.init != nullptr && call.options == kExclusive;
  const auto on_stretch = [&](const Stretch& stretch) {
    const uint64_t size = stretch.size();
    if (size == 0) return;
    TileFrame frame;
    auto& buffer = frame.make<Buffer<kStretchBytes>>();
    std::byte* results = out.array_or(stretch.begin, buffer.data);
    const std::byte* elements = in.view(stretch.begin, size, buffer.data);
    stretch.on_lines([&] {
      single.segment_steps.scan(single.state, elements, stretch.lines, call.init, exclusive,
                                results);
    });
    out.write(stretch.begin, size, results);
  };
  const auto on_segment = [&](const Segment& segment, TaskGroup& tasks) {
    const Combiner fold(code, call, 0, segment.width);
    TileFrame frame;
    auto& init = frame.make<Value>();
    scan_all({fold, Rows::of(in, segment), Rows::of(out, segment), segment,
              fold.spread(call.init, init)},
             exclusive, tasks);
  };
  const uint64_t room = kStretchBytes / single.size;
  TaskGroup tasks(code, call, 0);
  for_each_segment(code, call,
                   {.element_size = single.size,
                    .room = room,
                    .longest_short = std::min<uint64_t>(room, rt::kShortLine),
                    .on_stretch = on_stretch,
                    .on_segment = on_segment},
                   tasks);
}

}  // namespace cccl_c::segmented_scan
