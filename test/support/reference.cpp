#include "support/reference.hpp"

#include "support/array.hpp"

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

}  // namespace cccl_test::reference
