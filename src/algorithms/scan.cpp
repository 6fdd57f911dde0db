// Launches kernels/scan.cuh.
#include <algorithm>

#include "algorithms/algorithms.hpp"
#include "algorithms/tuning.hpp"
#include "jit/embedded.hpp"

namespace cccl_c::algorithms {
namespace {

using cccl_rt::ceil_div;

std::string source(const Spec& spec, const Geometry& geometry) {
  return fmt::format(
             "namespace cccl_rt {{\nconstexpr u32 kThreads = {}, kPacks = {};\n"
             "constexpr bool kStaged = {}, kInclusive = {}, kHasInit = {}, kFutureInit = {};\n}}\n",
             geometry.threads, geometry.items, !geometry.indirect, spec.inclusive,
             spec.init_kind != CCCL_NO_INIT, spec.init_kind == CCCL_FUTURE_VALUE_INIT) +
         jit::embedded_source({"device/scan.cuh"});
}

std::vector<const char*> kernels(const Image& /*image*/) { return {"cccl_rt_scan"}; }

void launch(const Image& image, uint64_t n, Arena& arena, Launcher* launcher) {
  const Geometry& geometry = image.geometry;
  const Type& operand = image.spec().operand;
  const uint64_t rows = ceil_div(n, uint64_t{geometry.threads} * geometry.pack);
  const uint64_t most_tiles =
      std::max(std::min<uint64_t>(rows, geometry.blocks), ceil_div<uint64_t>(rows, geometry.items));
  auto* tiles = arena.take<cccl_rt::Cell>(cells_for(operand, most_tiles));
  auto* groups = arena.take<cccl_rt::Cell>(cells_for(operand, most_tiles / cccl_rt::kScanGroup));
  if (launcher == nullptr || n == 0) return;

  // A short input gets short tiles, to spread it over the GPU. The count of packs stays odd.
  const auto packs = static_cast<uint32_t>(
      std::min<uint64_t>(ceil_div<uint64_t>(rows, geometry.blocks) | 1, geometry.items));
  const uint64_t blocks = ceil_div<uint64_t>(rows, packs);
  const cccl_rt::ScanArgs args{tiles, groups, launcher->call().init, packs};
  if (blocks > 1) launcher->forget_stamps(tiles, arena.end());
  launcher->launch(0, blocks, geometry.threads,
                   {&args, launcher->op(), launcher->in(), launcher->out(), launcher->init()});
}

}  // namespace

constinit const GpuAlgorithm scan{Algorithm::scan, tuning::scan, source, kernels, launch};

}  // namespace cccl_c::algorithms
