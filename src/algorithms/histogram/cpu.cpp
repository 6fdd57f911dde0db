// Each part of the samples is counted in a table of its own, which is then added to the counters.
#include <mutex>
#include <numeric>

#include "algorithms/histogram/histogram.hpp"
#include "cpu/task_group.hpp"

namespace cccl_c::histogram {
namespace {

using namespace cpu;
using cccl_rt::HistogramArgs;

constexpr uint64_t kBlockBytes = 16 << 10;
constexpr uint64_t kShortestPart = 1 << 16;
constexpr uint64_t kSamplesPerBin = 8;  // the fewest for which a table pays
constexpr uint64_t kMostParts = 128;
constexpr uint64_t kMostTableBytes = 64 << 20;  // of all together, if there are more than two
constexpr uint64_t kRelativeCost = 4;           // to summing a sample
// Equal samples would each wait for the last one's store, so few bins get several entries each.
constexpr uint64_t kCopies = 4;
constexpr uint64_t kMostCopiedBins = 2048;

struct Tables {
  uint64_t copies;
  uint64_t bytes;  // of each; it has one bin more, for the samples that are dropped
  uint64_t count;  // 0 if the samples go straight to the counters

  Tables(uint64_t samples, uint64_t bins)
      : copies(bins <= kMostCopiedBins ? kCopies : 1),
        bytes(padded((bins + 1) * copies * sizeof(uint32_t))),
        count(std::min(samples / std::max(kShortestPart, bins * kSamplesPerBin),
                       std::clamp<uint64_t>(kMostTableBytes / bytes, 2, kMostParts))) {}
};

bool are_bytes(const Spec& spec) {
  return !spec.iterators[kSamples].custom && spec.iterators[kSamples].value.size == 1;
}

template <class T>
class Histogram {
 public:
  Histogram(const Code& code, const Call& call)
      : args_(*static_cast<const HistogramArgs*>(call.parameters)),
        samples_(code, call, kSamples),
        bytes_(are_bytes(code.spec) ? static_cast<uint8_t*>(call.iterators[kSamples]) : nullptr),
        widen_(code.steps.transfers[kSamples]),
        counters_(call.iterators[kCounters]),
        counter_size_(code.spec.iterators[kCounters].value.size),
        storage_(aligned(call.storage)),
        n_(args_.rows * args_.row_length),
        // Rows may overlap, and the storage was sized for the input's extent.
        tables_(std::min(n_, call.n), args_.levels.bins),
        tasks_(code, call, n_ * sizeof(T) * kRelativeCost) {}

  void run() {
    const uint32_t bins = args_.levels.bins;
    std::memset(counters_, 0, bins * counter_size_);
    if (tables_.count == 0) return tasks_.once([&] { count_directly(); });
    const Parts parts{n_, cccl_rt::ceil_div(n_, tables_.count)};
    tasks_.for_each(parts.count(), [&](uint64_t part) {
      auto* table = reinterpret_cast<uint32_t*>(element(storage_, part, tables_.bytes));
      for (uint64_t begin = parts.begin(part); begin < parts.end(part); begin += UINT32_MAX) {
        const rt::Range range{begin, std::min(begin + UINT32_MAX, parts.end(part))};
        tables_.copies == 1 ? count_in<1>(table, range) : count_in<kCopies>(table, range);
      }
    });
  }

 private:
  // Calls visit(position, count) for blocks of some samples, numbered without the padding.
  template <class Visit>
  void for_each_position(rt::Range range, Visit visit) const {
    if (range.begin == range.end) return;
    uint64_t row = range.begin / args_.row_length;
    uint64_t column = range.begin % args_.row_length;
    for (uint64_t left = range.end - range.begin; left != 0;) {
      const auto count =
          std::min<uint64_t>({left, args_.row_length - column, kBlockBytes / sizeof(T)});
      Tracker::checkpoint();
      visit(row * args_.row_stride + column, count);
      left -= count;
      if (column += count; column == args_.row_length) {
        column = 0;
        ++row;
      }
    }
  }

  // The same, with the samples in place of their position.
  template <class Visit>
  void for_each_block(rt::Range range, Visit visit) const {
    TileFrame frame;
    auto& buffer = frame.make<Buffer<kBlockBytes>>();
    for_each_position(range, [&](uint64_t position, uint64_t count) {
      visit(reinterpret_cast<const T*>(samples_.view(position, count, buffer.data)), count);
    });
  }

  template <class Visit>
  void with_counters(Visit visit) const {
    counter_size_ == sizeof(uint32_t) ? visit(static_cast<uint32_t*>(counters_))
                                      : visit(static_cast<uint64_t*>(counters_));
  }

  void count_directly() const {
    with_counters([&](auto* counters) {
      for_each_block({0, n_}, [&](const T* samples, uint64_t count) {
        const cccl_rt::Binning<T> bin_of(args_.levels);
        for (uint64_t i = 0; i < count; ++i) {
          if (const uint32_t bin = bin_of(samples[i]); bin != bin_of.bins) ++counters[bin];
        }
      });
    });
  }

  // Counts each of the 256 values, and bins only those.
  void count_bytes(uint32_t* table, rt::Range range) const {
    std::array<std::array<uint32_t, kCopies>, 256> counts{};
    for_each_position(range, [&](uint64_t position, uint64_t count) {
      const uint8_t* bytes = bytes_ + position;
      for (; count >= kCopies; count -= kCopies) {
        for (uint64_t copy = 0; copy < kCopies; ++copy) ++counts[*bytes++][copy];
      }
      for (; count != 0; --count) ++counts[*bytes++][0];
    });
    std::array<uint8_t, counts.size()> bytes;
    std::array<T, counts.size()> values;
    std::iota(bytes.begin(), bytes.end(), 0);
    widen_(bytes.data(), 0, values.data(), 0, bytes.size());
    const cccl_rt::Binning<T> bin_of(args_.levels);
    for (const uint8_t byte : bytes) {
      for (const uint32_t count : counts[byte])
        table[bin_of(values[byte]) * tables_.copies] += count;
    }
  }

  template <uint64_t copies>
  void count_samples(uint32_t* table, rt::Range range) const {
    for_each_block(range, [&](const T* samples, uint64_t count) {
      const cccl_rt::Binning<T> bin_of(args_.levels);
      TileFrame frame;
      auto& entries = frame.make<std::array<uint32_t, kBlockBytes / sizeof(T)>>();
      for (uint32_t i = 0; i < count; ++i) entries[i] = bin_of(samples[i]) * copies + i % copies;
#pragma GCC unroll 4
      for (uint64_t i = 0; i < count; ++i) ++table[entries[i]];
    });
  }

  template <uint64_t copies>
  void count_in(uint32_t* table, rt::Range range) {
    std::memset(table, 0, tables_.bytes);
    bytes_ != nullptr ? count_bytes(table, range) : count_samples<copies>(table, range);
    const std::lock_guard lock(mutex_);
    with_counters([&, bins = args_.levels.bins](auto* counters) {
      for (uint64_t bin = 0; bin < bins; ++bin) {
        for (uint64_t copy = 0; copy < copies; ++copy) counters[bin] += table[bin * copies + copy];
      }
    });
  }

  const HistogramArgs& args_;
  Port samples_;
  const uint8_t* bytes_;  // the samples, if they are an array of one-byte elements
  rt::Transfer widen_;
  void* counters_;
  uint64_t counter_size_;
  std::byte* storage_;
  uint64_t n_;
  Tables tables_;
  TaskGroup tasks_;
  std::mutex mutex_;
};

}  // namespace

size_t cpu_storage(const Spec& /*spec*/, const Call& call) {
  const Tables tables(call.n, call.shape.count);
  return limits::kAlignment + tables.count * tables.bytes;
}

void run_on_cpu(const Code& code, const Call& call) {
  switch (code.spec.working_type(kSamples).kind) {
    case CCCL_UINT32: return Histogram<cccl_rt::u32>(code, call).run();
    case CCCL_UINT64: return Histogram<cccl_rt::u64>(code, call).run();
    case CCCL_FLOAT32: return Histogram<float>(code, call).run();
    default: return Histogram<double>(code, call).run();
  }
}

}  // namespace cccl_c::histogram
