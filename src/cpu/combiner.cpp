#include "cpu/combiner.hpp"

namespace cccl_c::cpu {
namespace {

// Up to this width, a loop over one row costs more than the work in it.
constexpr uint64_t kNarrowRow = 8;

}  // namespace

// In short groups, which keeps the rounding errors of floats small.
void Combiner::reduce_rows(rt::Strided rows, uint64_t count, void* result) const {
  const uint64_t step = rows.stride * type.size;
  const Parts groups{count, kRowsInGroup};
  Value later;
  for (uint64_t i = 0; i < groups.count(); ++i) {
    const rt::Strided total{i == 0 ? result : later.data, 0};
    std::byte* first = element(rows.data, groups.begin(i), step);
    if (total.data != first) copy(total.data, first);
    if (groups.size(i) > 1) combine(total, {first + step, rows.stride}, total, groups.size(i) - 1);
    if (i != 0) combine({result, 0}, total, {result, 0}, 1);
  }
}

void Combiner::scan_rows(const void* values, uint64_t count, void* results) const {
  if (width <= kNarrowRow) {  // a column at a time, which keeps its total in a register
    const auto end = static_cast<uint32_t>(count);
    return segment_steps.scan(state, values, {&end, 1, width}, nullptr, false, results);
  }
  if (results != values) copy(results, values);
  combine(row(results, 0), row(values, 1), row(results, 1), count - 1);
}

void Combiner::prepend_rows(const void* left, void* values, uint64_t count) const {
  uint64_t done = 0;
  if (width <= kNarrowRow && count >= kRowsInGroup && size * kNarrowRow <= sizeof(Value)) {
    // Several rows at a time, as if they were one.
    Value repeated;
    for (uint64_t i = 0; i < kNarrowRow; ++i) copy(at(repeated.data, i), left);
    const rt::Strided rows{values, kNarrowRow * width};
    segment_steps.combine(state, {repeated.data, 0}, rows, rows, count / kNarrowRow, rows.stride);
    done = count - count % kNarrowRow;
  }
  combine({const_cast<void*>(left), 0}, row(values, done), row(values, done), count - done);
}

const void* Combiner::spread(const void* value, Value& buffer) const {
  if (value == nullptr || width == 1) return value;
  with_size(type.size, [&](auto bytes) {
    for (uint64_t i = 0; i < width; ++i) std::memcpy(element(buffer.data, i, bytes), value, bytes);
  });
  return buffer.data;
}

}  // namespace cccl_c::cpu
