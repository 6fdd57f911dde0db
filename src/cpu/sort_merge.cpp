// Merge sort, for the caller's comparators: tiles are sorted in the cache, then merged two by two.
#include <array>
#include <bit>

#include "cpu/sort_passes.hpp"

namespace cccl_c::cpu {
namespace {

constexpr uint64_t kMostParts = 256;

class MergeSort {
 public:
  MergeSort(Sorting& sorting, const Segment& segment, const rt::OrderSteps& order,
            const void* state, TaskGroup& tasks)
      : sorting_(sorting),
        segment_(segment),
        order_(order),
        state_(state),
        tasks_(tasks),
        tile_(std::bit_floor(kSortTileBytes / sorting.pair_size())),
        parts_{sorting.n,
               std::max(tile_, std::bit_ceil(cccl_rt::ceil_div(sorting.n, kMostParts)))} {}

  void run() {
    uint64_t passes_left = 1 + std::bit_width((sorting_.n - 1) / tile_);
    pass(passes_left, parts_.length, [&](uint64_t part, rt::Columns to) { sort_tiles(part, to); });
    for (uint64_t width = tile_; --passes_left != 0; width *= 2) {
      if (width < parts_.length) {
        pass(passes_left, parts_.length, [&](uint64_t part, rt::Columns to) {
          const uint64_t begin = parts_.begin(part);
          order_.merge_runs(state_, sorting_.from(sorting_.current, begin),
                            sorting_.from(to, begin), parts_.size(part), width);
        });
      } else {
        tasks_.once([&] { segment_.on_rows(0, sorting_.n, [&] { plan_shares(width); }); });
        pass(passes_left, 2 * width, [&](uint64_t part, rt::Columns to) {
          order_.merge(state_, sorting_.current, shares_[part].left, shares_[part].right, to,
                       parts_.begin(part));
        });
      }
    }
  }

 private:
  // The keys of two runs that make up one part of their merge.
  struct Share {
    rt::Range left;
    rt::Range right;
  };

  // A part draws on the `span` keys around it.
  void pass(uint64_t passes_left, uint64_t span, Callback<uint64_t, rt::Columns> task) {
    const rt::Columns to = sorting_.target(passes_left);
    tasks_.for_each(parts_.count(), [&](uint64_t part) {
      const uint64_t begin = parts_.begin(part) / span * span;
      segment_.on_rows(begin, std::min(begin + span, sorting_.n), [&] { task(part, to); });
    });
    sorting_.current = to;
  }

  void sort_tiles(uint64_t part, rt::Columns to) const {
    TileFrame frame;
    auto& tiles = frame.make<MergeTiles>();
    for (uint64_t begin = parts_.begin(part); begin < parts_.end(part); begin += tile_) {
      const uint64_t count = std::min(tile_, sorting_.n - begin);
      rt::Columns source = sorting_.from(sorting_.current, begin);
      uint64_t width = 1;
      segment_.on_rows(begin, begin + count, [&] {
        for (size_t side = 0; 2 * width < count; width *= 2, side ^= 1) {
          const rt::Columns buffer = tiles.columns(side, tile_ * sorting_.key_size);
          order_.merge_runs(state_, std::exchange(source, buffer), buffer, count, width);
        }
        order_.merge_runs(state_, source, sorting_.from(to, begin), count, width);
      });
    }
  }

  // Each share is cut from what the earlier ones left, so they fit together for any comparator.
  void plan_shares(uint64_t width) {
    Share rest{};
    for (uint64_t part = 0; part < parts_.count(); ++part) {
      if (const uint64_t begin = parts_.begin(part); begin % (2 * width) == 0) {
        const uint64_t middle = std::min(begin + width, sorting_.n);
        rest = {{begin, middle}, {middle, std::min(middle + width, sorting_.n)}};
      }
      const uint64_t count = parts_.size(part);
      const uint64_t left =
          order_.split(state_, sorting_.current.keys, rest.left, rest.right, count);
      shares_[part] = {{rest.left.begin, rest.left.begin + left},
                       {rest.right.begin, rest.right.begin + count - left}};
      rest.left.begin += left;
      rest.right.begin += count - left;
    }
  }

  Sorting& sorting_;
  const Segment& segment_;
  const rt::OrderSteps& order_;
  const void* state_;
  TaskGroup& tasks_;
  uint64_t tile_;  // a power of two, as is the length of a part
  Parts parts_;
  std::array<Share, kMostParts> shares_;
};

}  // namespace

void merge_passes(Sorting& sorting, const Segment& segment, const rt::OrderSteps& order,
                  const void* state, TaskGroup& tasks) {
  TileFrame().make<MergeSort>(sorting, segment, order, state, tasks).run();
}

}  // namespace cccl_c::cpu
