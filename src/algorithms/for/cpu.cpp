#include "algorithms/for/for.hpp"
#include "cpu/map.hpp"

namespace cccl_c::for_each {

void run_on_cpu(const cpu::Code& code, const Call& call) {
  const cpu::Port data(code, call, 0);
  const cpu::Mapper visit(code, call, 0);
  cpu::for_each_tile(code, call, [&](uint64_t begin, uint64_t count) {
    cpu::TileFrame frame;
    auto& copies = frame.make<cpu::TileBuffer>();
    visit(begin, count, data.view(begin, count, copies.data), nullptr, nullptr);
  });
}

}  // namespace cccl_c::for_each
