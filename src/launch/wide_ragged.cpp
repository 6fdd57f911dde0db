#include "launch/wide_ragged.hpp"

#include <algorithm>

#include "launch/segments.hpp"
#include "model/limits.hpp"

namespace cccl_c {
namespace {

using cccl_rt::Phase;

// Several times what a GPU holds, so that uneven work evens out.
constexpr uint64_t kMostBlocks = 16384;
constexpr uint64_t kOverlapBytes = 48 << 20;

}  // namespace

WideRagged::WideRagged(const WideTuning& tuning, uint64_t size, const Call& call, bool may_overlap,
                       Arena& arena) {
  const uint64_t piece = cccl_rt::kPieceRun * tuning.lanes;
  const uint64_t pieces = (call.shape.is_open ? limits::kItems : call.n) / piece;
  uint64_t capacity = call.n / piece;
  if (may_overlap) {
    const uint64_t most = call.shape.count * std::min<uint64_t>(pieces, cccl_rt::kMostWidePieces);
    capacity =
        std::max(capacity, std::min(most, kOverlapBytes / (size + sizeof(cccl_rt::Job) + 8)));
  }
  if (pieces < 2) capacity = 0;
  args.pieces = take_dirty_queue(arena, capacity);
  args.totals = arena.take<char>(capacity * size);
}

bool WideRagged::prepare(Launcher& launcher, const cccl_rt::u64* starts) {
  const Call& call = launcher.call();
  args.segments = {.count = starts != nullptr ? call.n : call.shape.count,
                   .limit = call.limits.front(),
                   .is_open = call.shape.is_open};
  args.starts = starts;
  args.has_init = call.init != nullptr;
  if (args.pieces.queue.capacity != 0)
    launcher.forget_stamps(args.pieces.opened, args.pieces.opened + 1);
  return args.segments.count != 0;
}

void WideRagged::launch(Launcher& launcher, size_t kernel, Phase phase) {
  const uint64_t capacity = args.pieces.queue.capacity;
  if (phase != Phase::segments && capacity == 0) return;
  const bool of_jobs = phase == Phase::pieces || phase == Phase::totals;
  args.phase = phase;
  launcher.launch_with_all(
      std::min<uint64_t>(of_jobs ? capacity : args.segments.count, kMostBlocks),
      cccl_rt::kWideThreads, &args, kernel);
}

void WideRagged::fold(Launcher& launcher, size_t kernel) {
  launch(launcher, kernel, Phase::segments);
  launch(launcher, kernel + 1, Phase::pieces);
  launch(launcher, kernel + 1, Phase::totals);
}

}  // namespace cccl_c
