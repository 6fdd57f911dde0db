#include "launch/map.hpp"

#include <algorithm>

namespace cccl_c {
namespace {

// Measured on an H100 and an H200. One full vector for a thread is best, since blocks then stay
// closest together in memory. Narrower loads need more bytes in flight.
constexpr uint64_t kThreads = 256;
constexpr uint64_t kVectorBytes = 16;
constexpr uint64_t kNarrowBytesInFlight = 32;
constexpr uint64_t kMostRows = 8;

}  // namespace

MapLaunch::Tuning MapLaunch::tune_for(const Spec& spec, bool vectorizes) {
  uint64_t pack = vectorizes ? 16 : 1;
  uint64_t input_bytes = 0;
  for (const Slot slot : slots_of(spec.iterators)) {
    const Iterator& iterator = spec.iterators[slot];
    const uint64_t size = iterator.value.size;
    // An iterator's accesses coalesce only if neighbouring threads take neighbouring elements.
    pack = std::min(pack, iterator.custom ? 1 : pack_length(size));
    if (spec.description->iterators[slot].access != Access::write) input_bytes += size;
  }
  const uint64_t row_bytes = pack * input_bytes;
  return {kThreads, pack,
          row_bytes >= kVectorBytes ? 1 : std::min(kNarrowBytesInFlight / row_bytes, kMostRows)};
}

std::string MapLaunch::source_for(const Tuning& tuning, std::string_view file) {
  return kernel_source(
      {{"kThreads", tuning.threads}, {"kPack", tuning.pack}, {"kRows", tuning.rows}}, {file});
}

void MapLaunch::launch(Launcher& launcher) const {
  const uint64_t n = launcher.call().n;
  if (n == 0) return;
  launcher.launch_with_all(cccl_rt::ceil_div(n, tuning_.threads * tuning_.pack * tuning_.rows),
                           tuning_.threads);
}

}  // namespace cccl_c
