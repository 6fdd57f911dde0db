#include "algorithms/segmented_sort/launch.hpp"

#include <algorithm>

#include "launch/segments.hpp"

namespace cccl_c::segmented_sort {
namespace {

using namespace sorts;
using cccl_rt::ceil_div;
using cccl_rt::kLongestForRadix;
using cccl_rt::kRadixDigits;
using cccl_rt::SortBuffer;
using cccl_rt::u64;

enum Kernel : uint8_t {
  sort_batches,
  sort_jobs,
  split_jobs,
  merge_jobs,
  restore_jobs,
  finish_jobs,
  check_jobs,
  gather_jobs,
  count_jobs,
  radix_jobs
};

// Measured on an H200. Several times what an SM holds, so that uneven jobs even out.
constexpr uint64_t kLoopingBlocksPerSm = 24;

uint64_t merge_tile(const SortTuning& tuning) {
  return cccl_rt::merge_tile(tuning.threads, tuning.items);
}

}  // namespace

SortTuning Launch::tune(const Spec& spec) {
  Tuning tuning = Tuning::of(spec);
  tuning.items = tuning.first_run_items;
  tuning.four_way_from = 0;
  const uint64_t merged_tiles = spec.iterators[kKeysIn].value.size <= 4 ? 16 : 128;
  tuning.radix_from = tuning.add_radix(spec) ? merged_tiles * merge_tile(tuning) + 1 : 0;
  // The look-back takes 1 KiB a tile, and all the tables must stay under a tenth of the elements.
  if (key_bits(spec) == 8 && !has_items(spec) && tuning.radix_from != 0) tuning.radix_items = 36;
  return tuning;
}

std::string Launch::source(const Spec& spec, const Tuning& tuning) {
  return segments_preamble(spec) +
         sort_source(
             spec, tuning,
             {{"kRadixFrom", tuning.radix_from}, {"kBatchMinBlocks", tuning.min_blocks * 3 / 2}},
             "algorithms/segmented_sort/kernel.cuh", "algorithms/segmented_sort/radix_kernel.cuh");
}

KernelNames Launch::kernels(const Spec& spec, const Tuning& tuning) {
  KernelNames names{"cccl_rt_sort_batches",
                    "cccl_rt_sort_jobs",
                    "cccl_rt_split_jobs",
                    "cccl_rt_merge_jobs",
                    "cccl_rt_restore_jobs",
                    "cccl_rt_finish_jobs",
                    has_comparator(spec) ? "cccl_rt_check_jobs" : nullptr};
  if (tuning.radix_from != 0) {
    names.insert(names.end(), {"cccl_rt_gather_jobs", "cccl_rt_count_jobs", "cccl_rt_radix_jobs"});
  }
  return names;
}

Launch::Launch(const Image& image, const Tuning& tuning, const Call& call, Arena& arena)
    : spec_(image.spec()),
      tuning_(tuning),
      tile_(merge_tile(tuning)),
      longest_(longest_segment(spec_, call)),
      uses_output_(can_work_in_outputs(image, tuning) && call.shape.inner == 1),
      uses_input_(can_work_in_inputs(image, tuning, call)) {
  check_indirect_count(spec_, tuning, call.n);
  args_.inner = call.shape.inner;
  plan_queues(call, arena);
  const uint64_t n = longest_ > tile_ ? call.n : 0;
  if (tuning.is_indirect != 0) {
    args_.originals = take_sort_buffer(arena, spec_, call.n);
    args_.spare = {arena.take<uint32_t>(n)};
    args_.main = {arena.take<uint32_t>(n)};
    return;
  }
  const SortBuffer input{call.iterators[kKeysIn], call.iterators[kItemsIn]};
  const SortBuffer output{call.iterators[kKeysOut], call.iterators[kItemsOut]};
  // Columns are scattered from the main buffer, so the output can only be the spare one: once all
  // input is read, and if every segment's passes are sure to end in the other.
  args_.even_passes = call.shape.inner != 1 && can_work_in_outputs(image, tuning);
  args_.spare = uses_input_              ? input
                : args_.even_passes != 0 ? output
                                         : take_sort_buffer(arena, spec_, n);
  args_.main = uses_output_ ? output : take_sort_buffer(arena, spec_, n);
}

void Launch::plan_queues(const Call& call, Arena& arena) {
  // The most segments that have `shortest` elements or more, and the most tiles of theirs.
  const auto segments = [&](uint64_t shortest) {
    return shortest != 0 && longest_ >= shortest ? std::min(call.shape.count, call.n / shortest)
                                                 : 0;
  };
  const auto tiles = [&](uint64_t shortest, uint64_t tile) {
    return segments(shortest) != 0 ? call.n / tile + segments(shortest) : 0;
  };
  const uint64_t radix_tile = tuning_.radix_threads * tuning_.radix_items;
  args_.single.capacity = segments(32 * tuning_.items + 1);
  args_.merged.capacity = tiles(tile_ + 1, tile_);
  args_.radix.capacity = tiles(tuning_.radix_from, radix_tile);
  const uint64_t counted = args_.radix.capacity != 0
                               ? args_.radix.capacity / ceil_div(tuning_.radix_from, radix_tile)
                               : 0;

  auto* const counters = arena.take<u64>(4);
  args_.broken_passes = arena.take<uint32_t>(args_.merged.capacity);
  args_.digit_counts =
      arena.take<uint32_t>(counted * spec_.iterators[kKeysIn].value.size * kRadixDigits);
  zeroed_ = {counters, arena.end()};
  // Merging is over before the radix sort begins. A tile also reads the next one's splits.
  args_.splits = arena.take<u64>(
      std::max(4 * (args_.merged.capacity + 1), args_.radix.capacity * kRadixDigits / 2));
  args_.lookback = reinterpret_cast<uint32_t*>(args_.splits);

  if (has_offsets(spec_)) {
    const std::array queues{&args_.single, &args_.merged, &args_.radix};
    for (cccl_rt::JobQueue* queue : queues) {
      queue->jobs = arena.take<cccl_rt::Job>(queue->capacity);
      if (has_comparator(spec_)) queue->owners = arena.take<u64>(queue->capacity);
    }
    if (call.storage == nullptr) return;
    for (size_t i = 0; i < queues.size(); ++i) queues.at(i)->size = counters + i;
    args_.longest_merged = counters + queues.size();
    return;
  }
  // Equal segments all go one way.
  const bool by_radix = args_.radix.capacity != 0 && longest_ <= kLongestForRadix;
  args_.radix.capacity = by_radix ? call.shape.count * ceil_div(longest_, radix_tile) : 0;
  args_.merged.capacity =
      longest_ > tile_ && !by_radix ? call.shape.count * ceil_div(longest_, tile_) : 0;
  if (longest_ > tile_) args_.single.capacity = 0;
}

void Launch::launch(Launcher& launcher) {
  const Call& call = launcher.call();
  if (has_offsets(spec_) ? call.shape.count == 0 : call.n == 0) return;
  const OrderParameter order(spec_, launcher);
  args_.checks_order = has_comparator(spec_) && call.mode >= CCCL_CHECK_STRICT;
  const Batches batches = Batches::of(spec_, call, 32 * tuning_.items);
  args_.segments = batches.args;

  // An even number of radix passes ends where it began.
  const bool ends_in_input = uses_input_ && args_.radix.capacity != 0 && key_bits(spec_) != 8;
  if (ends_in_input) {
    std::swap(args_.main, args_.spare);
    *sorts::by_image(call).selector = 0;
  }
  const void* const keys = launcher.iterator(kKeysIn);
  const void* const items = launcher.iterator(kItemsIn);
  const void* const keys_out = ends_in_input ? keys : launcher.iterator(kKeysOut);
  const void* const items_out = ends_in_input ? items : launcher.iterator(kItemsOut);

  const uint64_t long_jobs = args_.merged.capacity + args_.radix.capacity;
  const uint64_t tile_jobs = args_.single.capacity + args_.merged.capacity;
  if (has_offsets(spec_) ? tile_jobs != 0 : long_jobs != 0)
    launcher.zero(zeroed_.first, zeroed_.second);
  if (has_offsets(spec_) || tile_jobs + long_jobs == 0) {
    launcher.launch(sort_batches, batches.blocks, cccl_rt::kBatchThreads,
                    {&args_, order.bytes(), keys, items, keys_out, items_out,
                     launcher.iterator(kStarts), launcher.iterator(kEnds)});
  }
  const auto loop = [&](Kernel kernel, uint64_t jobs,
                        std::initializer_list<const void*> parameters) {
    const uint64_t blocks =
        std::min<uint64_t>(jobs, kLoopingBlocksPerSm * launcher.device().multiprocessors);
    if (blocks != 0) launcher.launch(kernel, blocks, tuning_.threads, parameters);
  };
  loop(sort_jobs, tile_jobs, {&args_, order.bytes(), keys, items, keys_out, items_out});
  const bool radix_takes_longest = args_.radix.capacity != 0 && longest_ <= kLongestForRadix;
  const uint64_t longest_merged = radix_takes_longest ? tuning_.radix_from - 1 : longest_;
  const uint32_t passes =
      args_.merged.capacity != 0 ? cccl_rt::passes_over(longest_merged, tile_) : 0;
  for (uint32_t pass = 1; pass <= passes + (passes & args_.even_passes); ++pass) {
    launcher.launch(split_jobs, ceil_div<uint64_t>(args_.merged.capacity, cccl_rt::kSplitThreads),
                    cccl_rt::kSplitThreads, {&args_, order.bytes(), &pass});
    loop(merge_jobs, args_.merged.capacity, {&args_, order.bytes(), &pass});
  }
  if (args_.radix.capacity != 0) launch_radix(launcher);
  if (cccl_rt::may_break(has_comparator(spec_), tuning_.is_indirect != 0)) {
    loop(restore_jobs, args_.merged.capacity, {&args_});
  }
  if (!uses_output_) loop(finish_jobs, long_jobs, {&args_, keys_out, items_out});
  if (args_.checks_order != 0) loop(check_jobs, long_jobs, {&args_, order.bytes()});
}

void Launch::launch_radix(Launcher& launcher) {
  const auto& data = launcher.call().iterators;
  const uint64_t jobs = args_.radix.capacity;
  const auto may_read = [&](SortBuffer buffer) {
    return reads_iterator(spec_) || data[kKeysIn] == buffer.keys ||
           (has_items(spec_) && data[kItemsIn] == buffer.items);
  };
  uint32_t passes = key_bits(spec_) / 8;
  // Columns cannot be gathered onto themselves. Sorting by the same byte again changes nothing.
  if (args_.even_passes != 0 && may_read(args_.spare)) passes += passes % 2;
  const SortBuffer first = passes % 2 == 0 ? args_.spare : args_.main;
  const SortBuffer second = passes % 2 == 0 ? args_.main : args_.spare;
  cccl_rt::SegmentedRadixArgs step{{data[kKeysIn], data[kItemsIn]}, first};
  if (args_.inner != 1 || may_read(first)) {
    step.from = second;
    launcher.launch(gather_jobs, jobs, tuning_.radix_threads,
                    {&args_, &second, launcher.iterator(kKeysIn), launcher.iterator(kItemsIn)});
  }
  launcher.launch(count_jobs,
                  std::min<uint64_t>(jobs, uint64_t{4} * launcher.device().multiprocessors),
                  tuning_.radix_threads, {&args_, &step.from});
  for (; step.pass < passes; ++step.pass) {
    launcher.launch(radix_jobs, jobs, tuning_.radix_threads, {&args_, &step});
    step.from = std::exchange(step.to, step.pass % 2 == 0 ? second : first);
  }
}

}  // namespace cccl_c::segmented_sort
