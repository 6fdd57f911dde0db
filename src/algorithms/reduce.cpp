// Launches kernels/reduce.cuh.
#include <algorithm>

#include "algorithms/algorithms.hpp"
#include "algorithms/tuning.hpp"
#include "jit/embedded.hpp"

namespace cccl_c::algorithms {
namespace {

using cccl_rt::ceil_div;

std::string source(const Spec& /*spec*/, const Geometry& geometry) {
  return fmt::format(
             "namespace cccl_rt {{ constexpr u32 kThreads = {}, kItems = {}, kRows = {}; }}\n",
             geometry.threads, geometry.items, geometry.rows) +
         jit::embedded_source({"device/reduce.cuh"});
}

std::vector<const char*> kernels(const Image& /*image*/) { return {"cccl_rt_reduce"}; }

void launch(const Image& image, uint64_t n, Arena& arena, Launcher* launcher) {
  const Geometry& geometry = image.geometry;
  const uint64_t warps = geometry.threads / 32;
  const uint64_t step = uint64_t{32} * geometry.items * geometry.rows;
  const uint64_t rounds = ceil_div(n, warps * step);
  const uint64_t most_blocks = std::max(std::clamp<uint64_t>(rounds, 1, geometry.blocks),
                                        ceil_div<uint64_t>(rounds, geometry.steps));
  auto* partials = arena.take<cccl_rt::Cell>(cells_for(image.spec().operand, most_blocks));
  if (launcher == nullptr) return;

  // Every warp gets the same whole number of steps.
  const uint64_t span = std::max<uint64_t>(ceil_div(n, most_blocks * warps * step), 1) * step;
  const auto blocks = static_cast<uint32_t>(std::max<uint64_t>(ceil_div(n, warps * span), 1));
  const cccl_rt::ReduceArgs args{partials, span, blocks};
  if (blocks > 1) launcher->forget_stamps(partials, arena.end());
  const auto busy_warps = static_cast<uint32_t>(std::clamp<uint64_t>(ceil_div(n, span), 1, warps));
  launcher->launch(0, blocks > 1 ? blocks + 1 : 1, 32 * busy_warps,
                   {&args, launcher->op(), launcher->in(), launcher->out(), launcher->init()});
}

}  // namespace

constinit const GpuAlgorithm reduce{Algorithm::reduce, tuning::reduce, source, kernels, launch};

}  // namespace cccl_c::algorithms
