#include "algorithms/segmented_reduce/segmented_reduce.hpp"
#include "cpu/folds.hpp"
#include "cpu/segments.hpp"

namespace cccl_c::segmented_reduce {

using namespace cpu;

size_t cpu_storage(const Spec& spec, const Call& call) {
  const uint64_t n = call.shape.is_open ? limits::kItems : call.n;
  // A row of columns is reduced as one element, and the widest needs the most.
  if (call.shape.inner <= 1) return reduce_all_storage(n, spec.init.size);
  return reduce_all_storage(call.shape.length, sizeof(Value));
}

void run_on_cpu(const Code& code, const Call& call) {
  constexpr uint64_t kStretchBytes = 16 << 10;
  const Combiner single(code, call, 0);
  const Port in(code, call, kIn);
  const Port out(code, call, kOut);
  const bool are_singles =
      !has_offsets(code.spec) && call.shape.length == 1 && !code.spec.operators[0].function;
  const auto on_stretch = [&](const Stretch& stretch) {
    TileFrame frame;
    auto& values = frame.make<Buffer<kStretchBytes>>();
    auto& totals = frame.make<Buffer<kStretchBytes>>();
    const uint64_t size = stretch.size();
    std::byte* results = out.array_or(stretch.index, totals.data);
    if (are_singles) {  // one loop for all, in place of one for each
      in.read(stretch.begin, size, results);
      if (call.init != nullptr) {
        single.copy(values.data, call.init);  // the caller's may be unaligned
        single.prepend(values.data, results, size);
      }
    } else {
      const std::byte* elements = size != 0 ? in.view(stretch.begin, size, values.data) : nullptr;
      stretch.on_lines([&] {
        single.segment_steps.reduce(single.steps, single.state, elements, stretch.lines, call.init,
                                    results);
      });
    }
    out.write(stretch.index, stretch.lines.count * stretch.lines.width, results);
  };
  const auto on_segment = [&](const Segment& segment, TaskGroup& tasks) {
    const Combiner fold(code, call, 0, segment.width);
    TileFrame frame;
    auto& init = frame.make<Value>();
    reduce_all({fold,
                Rows::of(in, segment),
                {out, segment.index, segment.width},
                segment,
                fold.spread(call.init, init)},
               call.storage, tasks);
  };
  const uint64_t room = kStretchBytes / single.size;
  TaskGroup tasks(code, call, 0);
  for_each_segment(code, call,
                   {.element_size = single.size,
                    .room = room,
                    .longest_short = room,
                    .refuses_empty = call.init == nullptr,
                    .on_stretch = on_stretch,
                    .on_segment = on_segment},
                   tasks);
}

}  // namespace cccl_c::segmented_reduce
