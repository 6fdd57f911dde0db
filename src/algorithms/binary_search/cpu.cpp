// Searches for a batch of values a level at a time. No branch depends on the data, and the loads of
// a level do not wait for each other.
#include <array>

#include "algorithms/binary_search/binary_search.hpp"
#include "cpu/map.hpp"

namespace cccl_c::binary_search {
namespace {

using namespace cpu;

constexpr uint64_t kBatchBytes = 16 << 10;
constexpr uint64_t kMostInBatch = 512;
constexpr uint64_t kBatchesInTask = 8;

class Search {
 public:
  Search(const Code& code, const Call& call)
      : n_(call.n),
        is_upper_(code.spec.options == CCCL_BINARY_SEARCH_UPPER_BOUND),
        data_(code, call, kData),
        values_(code, call, kValues),
        out_(code, call, kOut),
        goes_before_(code, call, 0) {}

  void run(uint64_t begin, uint64_t count) const {
    Buffer<kBatchBytes> buffer;
    Buffer<kBatchBytes> probes;
    std::array<uint8_t, kMostInBatch> answers;
    std::array<uint64_t, kMostInBatch> bounds;
    std::byte* values = values_.view(begin, count, buffer.data);
    std::fill_n(bounds.begin(), count, 0);
    // Each result is one of the `choices` positions from its bound on.
    for (uint64_t choices = n_ + 1; choices > 1;) {
      // Exact halves of a power of two would all fall in a few sets of the cache.
      const uint64_t step = choices / 2 - choices / 256;
      read(step - 1, {bounds.data(), count}, probes.data);
      goes_before_(begin, count, is_upper_ ? values : probes.data, is_upper_ ? probes.data : values,
                   answers.data());
      const uint8_t stays = is_upper_ ? 1 : 0;
      for (uint64_t i = 0; i < count; ++i) bounds[i] += step & -uint64_t(answers[i] ^ stays);
      choices -= step;
    }
    out_.write(begin, count, bounds.data());
  }

 private:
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
