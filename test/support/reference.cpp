#include "support/reference.hpp"

#include <algorithm>
#include <numeric>

namespace cccl_test::reference {
namespace {

using Indices = std::vector<size_t>;

bool holds(const HostFunction& function, const uint8_t* a, const uint8_t* b = nullptr) {
  uint8_t truth = 0;
  function(a, b, &truth);
  return truth != 0;
}

void gather(const Array& from, const Indices& indices, Array& to) {
  Array chosen(from.type, indices.size());
  for (size_t i = 0; i < indices.size(); ++i) {
    std::memcpy(chosen[i], from[indices[i]], from.type.size);
  }
  to = converted(chosen, to.type);
}

void count(const Indices& indices, Array& counts) {
  store(counts.type.type, counts.grow(), indices.size());
}

Indices where(size_t n, const std::function<bool(size_t)>& is_kept) {
  Indices indices;
  for (size_t i = 0; i < n; ++i) {
    if (is_kept(i)) indices.push_back(i);
  }
  return indices;
}

Indices run_starts(const Array& keys, const HostFunction& equal) {
  return where(keys.size(),
               [&](size_t i) { return i == 0 || !holds(equal, keys[i - 1], keys[i]); });
}

template <class T>
void count_floats(const Array& samples, T lower, T upper, std::vector<uint64_t>& counts) {
  const T scale = static_cast<T>(counts.size()) / (upper - lower);
  for (size_t i = 0, n = samples.size(); i < n; ++i) {
    const auto sample = static_cast<T>(load(samples.type.type, samples[i]));
    if (!(sample >= lower && sample < upper)) continue;
    ++counts[std::min(static_cast<size_t>((sample - lower) * scale), counts.size() - 1)];
  }
}

}  // namespace

void for_each(Arrays& arrays, const Functions& functions) {
  Array& data = arrays[0];
  for (size_t i = 0, n = data.size(); i < n; ++i) functions[0](data[i], nullptr, data[i]);
}

void transform(Arrays& arrays, const Functions& functions) {
  const Array& first = arrays.front();
  const Array& last = arrays[arrays.size() - 2];
  Array& out = arrays.back();
  out = Array(out.type, first.size());
  for (size_t i = 0, n = out.size(); i < n; ++i) functions[0](first[i], last[i], out[i]);
}

void select_if(Arrays& arrays, const Functions& functions) {
  const Array& in = arrays[0];
  const Indices kept = where(in.size(), [&](size_t i) { return holds(functions[0], in[i]); });
  gather(in, kept, arrays[1]);
  count(kept, arrays[2]);
}

void select_flagged(Arrays& arrays, const Functions&) {
  const Array& flags = arrays[1];
  const Indices kept =
      where(flags.size(), [&](size_t i) { return load(flags.type.type, flags[i]) != 0; });
  gather(arrays[0], kept, arrays[2]);
  count(kept, arrays[3]);
}

void three_way_partition(Arrays& arrays, const Functions& functions) {
  const Array& in = arrays[0];
  std::array<Indices, 3> parts;
  for (size_t i = 0, n = in.size(); i < n; ++i) {
    parts[holds(functions[0], in[i]) ? 0 : holds(functions[1], in[i]) ? 1 : 2].push_back(i);
  }
  for (size_t part = 0; part < 3; ++part) gather(in, parts[part], arrays[1 + part]);
  count(parts[0], arrays[4]);
  count(parts[1], arrays[4]);
}

void unique_by_key(Arrays& arrays, const Functions& functions) {
  const Indices starts = run_starts(arrays[0], functions[0]);
  gather(arrays[0], starts, arrays[2]);
  gather(arrays[1], starts, arrays[3]);
  count(starts, arrays[4]);
}

void reduce_by_key(Arrays& arrays, const Functions& functions) {
  const Indices starts = run_starts(arrays[0], functions[0]);
  Array& totals = arrays[3];
  const Array values = converted(arrays[1], totals.type);
  gather(arrays[0], starts, arrays[2]);
  gather(values, starts, totals);
  count(starts, arrays[4]);
  Bytes next(totals.type.size);
  for (size_t run = 0; run < starts.size(); ++run) {
    const size_t end = run + 1 < starts.size() ? starts[run + 1] : values.size();
    for (size_t i = starts[run] + 1; i < end; ++i) {
      functions[1](totals[run], values[i], next.data());
      std::memcpy(totals[run], next.data(), next.size());
    }
  }
}

Array fold_segments(Algorithm algorithm, const Array& in, const Segments& segments,
                    const uint8_t* init, const HostFunction& combine) {
  const bool reduces = is_reduce(algorithm);
  const bool excludes = is_exclusive(algorithm);
  const size_t size = in.type.size;
  Array out(in.type, reduces ? segments.size() : in.size());
  Bytes both(2 * size);
  uint8_t* total = both.data();
  uint8_t* next = total + size;
  for (size_t s = 0; s < segments.size(); ++s) {
    if (init != nullptr) std::memcpy(total, init, size);
    for (size_t i = 0; i < segments[s].length; ++i) {
      const size_t at = segments[s].at(i);
      if (i == 0 && init == nullptr) {
        std::memcpy(next, in[at], size);
      } else {
        combine(total, in[at], next);
      }
      if (!reduces) std::memcpy(out[at], excludes ? total : next, size);
      std::swap(total, next);
    }
    if (reduces) std::memcpy(out[s], total, size);
  }
  return out;
}

std::vector<uint32_t> sort_segments(const std::vector<Number>& ranks, const Segments& segments) {
  std::vector<uint32_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<uint32_t> part;
  for (const Segment& segment : segments) {
    part.resize(segment.length);
    for (size_t i = 0; i < segment.length; ++i) part[i] = segment.at(i);
    std::stable_sort(part.data(), part.data() + part.size(),
                     [rank = ranks.data()](uint32_t a, uint32_t b) { return rank[a] < rank[b]; });
    for (size_t i = 0; i < segment.length; ++i) order[segment.at(i)] = part[i];
  }
  return order;
}

void histogram(const Array& samples, cccl_type_enum level_type, Number lower, Number upper,
               std::vector<uint64_t>& counts) {
  const cccl_type_enum sample_type = samples.type.type;
  if (sample_type == CCCL_FLOAT64 || level_type == CCCL_FLOAT64) {
    return count_floats(samples, static_cast<double>(lower), static_cast<double>(upper), counts);
  }
  if (is_float(sample_type) || is_float(level_type)) {
    return count_floats(samples, static_cast<float>(lower), static_cast<float>(upper), counts);
  }
  for (size_t i = 0, n = samples.size(); i < n; ++i) {
    const Number sample = load(sample_type, samples[i]);
    if (sample < lower || sample >= upper) continue;
    ++counts[__uint128_t{bits_of(sample - lower)} * counts.size() / bits_of(upper - lower)];
  }
}

}  // namespace cccl_test::reference
