#include "launch/segments.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/limits.hpp"

namespace cccl_c {

std::string segments_preamble(const Spec& spec) {
  return fmt::format("#define CCCL_RT_HAS_OFFSETS {:d}\n", has_offsets(spec));
}

uint64_t longest_segment(const Spec& spec, const Call& call) {
  if (!has_offsets(spec)) return call.shape.length;
  return call.shape.is_open ? limits::kItems : call.n;
}

Batches Batches::of(const Spec& spec, const Call& call, uint64_t at_once) {
  // Several times what a GPU holds, so that uneven batches even out.
  constexpr uint64_t kWarps = 32768;
  constexpr uint64_t kMostBatches = 16;  // for a warp
  const uint64_t count = call.shape.count;
  const uint64_t limit = call.limits.front();
  const uint64_t mean = has_offsets(spec) ? limit / count : call.shape.length;
  const uint64_t spread = cccl_rt::ceil_div(count, kWarps);
  const uint64_t per_warp = spread > 32 ? 32 * std::min(spread / 32, kMostBatches)
                                        : std::clamp<uint64_t>(at_once / (mean + 1), spread, 32);
  return {{.count = count,
           .limit = limit,
           .length = call.shape.length,
           .is_open = call.shape.is_open,
           .per_warp = static_cast<uint32_t>(per_warp)},
          cccl_rt::ceil_div(count, per_warp * (cccl_rt::kBatchThreads / 32))};
}

}  // namespace cccl_c
