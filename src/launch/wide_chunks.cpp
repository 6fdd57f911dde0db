#include "launch/wide_chunks.hpp"

#include <algorithm>
#include <ranges>

namespace cccl_c {
namespace {

using cccl_rt::ceil_div;

enum ChunkKernel : uint8_t { fold_chunks, scan_chunks };

// Lanes that share a chunk of a scan read it once more, which is cheap while it stays in the cache.
constexpr uint64_t kCachedBytes = 8 << 20;

// Each piece that a lane takes in turn costs a trip to memory, and a further level about three.
constexpr uint64_t kPiecesInLastLevel = 3;

// Every level divides the count by 8 or more.
uint64_t shortest_run(uint64_t group) { return how_many(group, 8); }

// Elements for a lane, in a level of `n`. An odd count of pieces keeps lanes on different banks.
uint64_t run_for(const WideTuning& tuning, uint64_t n, uint64_t group) {
  const uint64_t run =
      std::clamp(ceil_div(n, tuning.busy_lanes), shortest_run(group), tuning.longest_run);
  return (ceil_div(run, tuning.items) | 1) * tuning.items;
}

// A bound on the totals of all levels that never shrinks as n grows. A segment with several chunks
// has fewer than twice what its length would fill.
uint64_t most_totals(const WideTuning& tuning, uint64_t n, uint64_t group, bool has_segments) {
  uint64_t totals = 0;
  for (; n > 8; group = tuning.lanes) {
    const uint64_t runs =
        std::max(std::min(n / shortest_run(group), tuning.busy_lanes), n / tuning.longest_run);
    n = (runs / group + 1) * (has_segments ? 2 : 1);
    totals += n;
  }
  return totals;
}

std::string source_of(const Spec& spec, const WideTuning& tuning, bool scans) {
  return fmt::format("#define CCCL_RT_SCANS {:d}\n", scans) +
         kernel_source(tuning.constants(spec, spec.init), {"device/wide/chunks.cuh"});
}

}  // namespace

WideChunks::WideChunks(const Spec& spec, const Tuning& tuning, const Call& call, bool scans,
                       Arena& arena)
    : spec_(spec), lanes_(tuning.lanes) {
  const bool has_segments = spec.description->has_segments;
  const Shape shape = has_segments ? call.shape : Shape{.count = 1, .length = call.n};
  const uint64_t size = spec.init.size;
  uint64_t widest = scans && call.n * size > kCachedBytes ? 1 : lanes_;  // of the groups
  char* next = arena.take<char>(most_totals(tuning, call.n, widest, has_segments) * size);
  if (shape.count == 0 || call.storage == nullptr) return;

  void* values = nullptr;
  for (uint64_t length = shape.length;; widest = lanes_) {
    uint64_t run = run_for(tuning, shape.count * length, widest);
    if (length <= kPiecesInLastLevel * tuning.items * widest)
      run = std::max(run, ceil_div(length, widest));
    const uint64_t group = std::min(std::bit_ceil(ceil_div(length, run)), widest);
    const uint64_t chunks = std::max<uint64_t>(ceil_div(length, run * group), 1);
    levels_.at(count_++) = {.level = {.values = values,
                                      .totals = chunks > 1 ? next : nullptr,
                                      .length = length,
                                      .inner = shape.inner,
                                      .chunk = run * group,
                                      .chunks = chunks,
                                      .threads = shape.count * chunks,
                                      .is_inclusive = 1,
                                      .input_length = shape.length},
                            .group = static_cast<uint32_t>(group),
                            .has_segments = has_segments};
    if (chunks == 1) return;
    values = std::exchange(next, next + shape.count * chunks * size);
    length = chunks;
  }
}

void WideChunks::launch(Launcher& launcher, size_t kernel, const cccl_rt::ChunkArgs& level) const {
  launcher.launch_with_all(ceil_div<uint64_t>(level.level.threads * level.group, lanes_),
                           cccl_rt::kWideThreads, &level, kernel);
}

WideTuning WideFold::tune(const Spec& spec) {
  return WideTuning::of(spec, spec.iterators.front(), spec.init, false);
}

std::string WideFold::source(const Spec& spec, const Tuning& tuning) {
  return source_of(spec, tuning, false);
}

void WideFold::launch(Launcher& launcher) {
  for (cccl_rt::ChunkArgs& each : levels()) {
    each.level.has_init = launcher.call().init != nullptr;
    WideChunks::launch(launcher, fold_chunks, each);
  }
}

WideTuning WideScan::tune(const Spec& spec) {
  return WideTuning::of(spec, spec.iterators.front(), spec.init, true);
}

std::string WideScan::source(const Spec& spec, const Tuning& tuning) {
  return source_of(spec, tuning, true);
}

void WideScan::launch(Launcher& launcher, bool is_inclusive) {
  const Call& call = launcher.call();
  if (call.n == 0) return;
  cccl_rt::ChunkArgs& input = levels().front();
  if (spec().init_kind == CCCL_FUTURE_VALUE_INIT) {
    input.future_init = call.init;
    if (input.level.chunks > 1) input.kept_init = kept_init_;
  }
  for (const cccl_rt::ChunkArgs& each : levels()) {
    if (each.level.chunks > 1) WideChunks::launch(launcher, fold_chunks, each);
  }
  if (input.kept_init != nullptr) input.future_init = input.kept_init;
  input.level.is_inclusive = is_inclusive;
  input.level.has_init = call.init != nullptr;
  for (const cccl_rt::ChunkArgs& each : levels() | std::views::reverse) {
    WideChunks::launch(launcher, scan_chunks, each);
  }
}

}  // namespace cccl_c
