#include "algorithms/transform/transform.hpp"
#include "cpu/map.hpp"

namespace cccl_c::transform {

void run_on_cpu(const cpu::Code& code, const Call& call) {
  const bool is_binary = code.spec.description == &binary.description;
  const cpu::Port first(code, call, 0);
  const cpu::Port second(code, call, 1);
  const cpu::Port out(code, call, is_binary ? 2 : 1);
  const cpu::Mapper apply(code, call, 0);
  cpu::for_each_tile(code, call, [&](uint64_t begin, uint64_t count) {
    cpu::TileFrame frame;
    auto& buffers = frame.make<std::array<cpu::TileBuffer, 3>>();
    std::byte* results = out.array_or(begin, buffers[0].data);
    apply(begin, count, first.view(begin, count, buffers[1].data),
          is_binary ? second.view(begin, count, buffers[2].data) : nullptr, results);
    out.write(begin, count, results);
  });
}

}  // namespace cccl_c::transform
