// Searches for a batch of values a level at a time. No branch depends on the data, and the loads of
// a level do not wait for each other.
#include <array>
#include <bit>

#include "algorithms/binary_search/binary_search.hpp"
#include "cpu/map.hpp"

namespace cccl_c::binary_search {
namespace {

using namespace cpu;

constexpr uint64_t kBatchBytes = 16 << 10;
constexpr uint64_t kMostInBatch = 512;
constexpr uint64_t kBatchesInTask = 8;

bool is_builtin_order(const Operator& op) {
  return !op.function && (op.kind == CCCL_LESS || op.kind == CCCL_GREATER);
}

class Search {
 public:
  Search(const Code& code, const Call& call)
      : n_(call.n),
        is_upper_(code.spec.options == CCCL_BINARY_SEARCH_UPPER_BOUND),
        is_builtin_order_(is_builtin_order(code.spec.operators[0])),
        data_(code, call, kData),
        values_(code, call, kValues),
        out_(code, call, kOut),
        goes_before_(code, call, 0, kValues) {}

  void run(uint64_t begin, uint64_t count) const {
    TileFrame frame;
    auto& buffer = frame.make<Buffer<kBatchBytes>>();
    std::array<uint64_t, kMostInBatch> bounds;
    std::byte* values = values_.view(begin, count, buffer.data);
    std::array<uint64_t, 2> extremes{0, n_};
    if (count > extremes.size() && are_in_order(values, count)) {
      Buffer<2 * sizeof(uint64_t)> outermost;
      const std::array<uint64_t, 2> ends{0, count - 1};
      gather<uint64_t>(values, ends, data_.element_size(), outermost.data);
      find(begin, outermost.data, 0, n_, extremes);
    }
    find(begin, values, extremes[0], std::max(extremes[0], extremes[1]), {bounds.data(), count});
    out_.write(begin, count, bounds.data());
  }

 private:
  // Only a built-in order is sure to give rising bounds for such values.
  bool are_in_order(std::byte* values, uint64_t count) const {
    if (!is_builtin_order_) return false;
    std::array<uint8_t, kMostInBatch> answers;
    goes_before_(0, count - 1, values + data_.element_size(), values, answers.data());
    return std::memchr(answers.data(), 1, count - 1) == nullptr;
  }

  // The bounds of the values from `first`, which lie from `least` to `greatest`.
  void find(uint64_t first, std::byte* values, uint64_t least, uint64_t greatest,
            std::span<uint64_t> bounds) const {
    TileFrame frame;
    auto& probes = frame.make<Buffer<kBatchBytes>>();
    std::array<uint8_t, kMostInBatch> answers;
    const uint8_t stays = is_upper_ ? 1 : 0;
    std::ranges::fill(bounds, least);
    // Each result is one of the `choices` positions from its bound on.
    for (uint64_t choices = greatest - least + 1; choices > 1;) {
      // Exact halves of a power of two would all fall in a few sets of the cache.
      const uint64_t step = choices / 2 - choices / 256;
      read(step - 1, bounds, probes.data);
      goes_before_(first, bounds.size(), is_upper_ ? values : probes.data,
                   is_upper_ ? probes.data : values, answers.data());
      for (uint64_t i = 0; i < bounds.size(); ++i) {
        bounds[i] += step & -static_cast<uint64_t>(answers[i] ^ stays);
      }
      choices -= step;
    }
  }

  void read(uint64_t offset, std::span<const uint64_t> positions, std::byte* to) const {
    const uint64_t size = data_.element_size();
    if (const std::byte* array = data_.array_or(offset, nullptr)) {
      return gather(array, positions, size, to);
    }
    for (uint64_t i = 0; i < positions.size(); ++i) {
      data_.read(offset + positions[i], 1, element(to, i, size));
    }
  }

  uint64_t n_;
  bool is_upper_;
  bool is_builtin_order_;
  Port data_;
  Port values_;
  Port out_;
  Mapper goes_before_;
};

}  // namespace

void run_on_cpu(const Code& code, const Call& call) {
  const Search search(code, call);
  const uint64_t size = code.spec.working_type(kData).size;
  const uint64_t batch = std::min(kMostInBatch, kBatchBytes / size);
  const Parts parts{call.shape.count, batch * kBatchesInTask};
  TaskGroup tasks(code, call, parts.n * (size + sizeof(uint64_t)) * std::bit_width(call.n + 1));
  tasks.for_each(parts.count(), [&](uint64_t part) {
    for (uint64_t begin = parts.begin(part); begin < parts.end(part); begin += batch) {
      search.run(begin, std::min(batch, parts.n - begin));
    }
  });
}

}  // namespace cccl_c::binary_search
