// The functions that need no build, for segments, unique, histograms and bounds.
#include <algorithm>

#include "algorithms/segments.hpp"
#include "support/reference.hpp"

using namespace cccl_test;

namespace {

Layouts adjacent_layouts(Target target) {
  Layouts layouts = layouts_for(Algorithm::segmented_sort, Scale::small(target));
  std::erase_if(layouts, [](const Layout& layout) { return layout.boundaries().empty(); });
  return layouts;
}

Array contents(const Buffer& buffer, cccl_type_info element) {
  Array array(element, 0);
  array.bytes = buffer.read();
  return array;
}

int64_t* as_int64(const Buffer& buffer) { return reinterpret_cast<int64_t*>(buffer.data()); }

}  // namespace

TARGET_TEST("One call reduces or scans segments", "[one_call][segments][sreduce][sscan]") {
  const Fold fold = builtin_fold(CCCL_MAXIMUM, CCCL_INT16);
  const Stream stream(target);
  Random random(1);
  const int16_t given = 1234;
  const int16_t identity = INT16_MIN;
  for (const auto& [like, function] :
       {std::pair{Algorithm::segmented_reduce, &cccl_segmented_reduce},
        {Algorithm::segmented_inclusive_scan, cccl_segmented_inclusive_scan},
        {Algorithm::segmented_exclusive_scan, cccl_segmented_exclusive_scan}}) {
    INFO("like " << run_function(like));
    sweep(adjacent_layouts(target), [&, like = like, function = function](const Layout& layout,
                                                                          size_t turn) {
      const Segments segments = layout.segments();
      const bool reduces = is_reduce(like);
      const bool has_init = turn % 2 == 0;
      const Array input = fold.generate(fold.in, layout.n, random);
      const Buffer in(target, input.bytes);
      const Buffer out(target, fold.in.size * (reduces ? segments.size() : layout.n));
      const Buffer offsets(target, bytes_of(layout.boundaries()));
      const Array before = contents(out, fold.in);
      must(function(in.data(), out.data(), layout.n, offsets.data(), CCCL_INT64, segments.size(),
                    CCCL_INT16, CCCL_MAXIMUM, has_init ? &given : nullptr, stream));
      must(cccl_synchronize(stream));
      const Array results = reference::fold_segments(
          like, input, segments, reinterpret_cast<const uint8_t*>(has_init ? &given : &identity),
          fold.combine);
      return difference_in_segments(contents(out, fold.in),
                                    reduces ? results : overlaid(before, results, segments),
                                    segments, reduces);
    });
  }
}

TARGET_TEST("One call sorts segments in place", "[one_call][segments][ssort]") {
  Random random(1);
  for (const size_t value_size : {0, 12}) {
    INFO("values of " << value_size << " bytes");
    const cccl_op_kind_t kind = value_size == 0 ? CCCL_LESS : CCCL_GREATER;
    const Sort sort = builtin_sort(kind, CCCL_FLOAT16);
    sweep(adjacent_layouts(target), [&](const Layout& layout, size_t) {
      const Segments segments = layout.segments();
      const Array keys = random_array(sort.key, layout.n, random);
      const Array values = random_array(record(12, 1), layout.n, random);
      const Buffer key_buffer(target, keys.bytes);
      const Buffer value_buffer(target, values.bytes);
      const Buffer offsets(target, integers(CCCL_UINT32, layout.boundaries()).bytes);
      must(cccl_segmented_sort(
          key_buffer.data(), CCCL_FLOAT16, value_size != 0 ? value_buffer.data() : nullptr,
          value_size, layout.n, offsets.data(), CCCL_UINT32, segments.size(), kind, nullptr));
      must(cccl_synchronize(nullptr));
      std::vector<Number> ranks(layout.n);
      for (size_t i = 0; i < layout.n; ++i) ranks[i] = sort.rank(keys[i]);
      const auto order = reference::sort_segments(ranks, segments);
      return difference_in_segments(contents(key_buffer, keys.type), gathered(keys, order),
                                    segments) +
             difference_in_segments(contents(value_buffer, values.type),
                                    value_size != 0 ? gathered(values, order) : values, segments);
    });
  }
}

TARGET_TEST("One call keeps the first of each run", "[one_call][unique]") {
  Random random(1);
  for (const size_t n : {0, 1, 5003, 200'003}) {
    INFO("n = " << n);
    std::vector<int16_t> values(n);
    for (int16_t& value : values) value = static_cast<int16_t>(random.below(3));
    const Buffer in(target, bytes_of(values));
    values.erase(std::unique(values.begin(), values.end()), values.end());
    const Buffer out(target, 2 * values.size());
    const Buffer count(target, 8);
    uint64_t on_host = n + 1;
    for (uint64_t* where : {&on_host, reinterpret_cast<uint64_t*>(count.data())}) {
      out.write(Bytes(out.size(), Buffer::kFill));
      must(cccl_unique(in.data(), out.data(), n, CCCL_INT16, where, nullptr));
      CHECK(on_host == values.size());
      CHECK((out.read_as<int16_t>() == values));
    }
    CHECK(count.read_as<uint64_t>()[0] == values.size());
  }
}

TARGET_TEST("One call makes a histogram", "[one_call][histogram]") {
  Random random(1);
  const float lower = -1000.5;
  const float upper = 30'000;
  for (const size_t n : {0, 1, 200'003}) {
    INFO("n = " << n);
    const Array samples = random_array(type(CCCL_INT16), n, random);
    std::vector<uint64_t> expected(300);
    reference::histogram(samples, CCCL_FLOAT32, lower, upper, expected);
    const Buffer in(target, samples.bytes);
    const Buffer counts(target, 8 * expected.size());
    must(cccl_histogram(in.data(), n, CCCL_INT16, as_int64(counts), 300, &lower, &upper,
                        CCCL_FLOAT32, nullptr));
    CHECK(difference(type(CCCL_UINT64), counts.read(), bytes_of(expected)) == kNothing);
  }
}

TARGET_TEST("One call finds bounds among keys that a double cannot tell apart",
            "[one_call][search]") {
  using Values = std::vector<int64_t>;
  constexpr int64_t kLarge = int64_t{1} << 62;
  const Buffer rising(target, bytes_of(Values{kLarge, kLarge + 1, kLarge + 1, kLarge + 3}));
  const Buffer falling(target, bytes_of(Values{kLarge + 3, kLarge + 1, kLarge + 1, kLarge}));
  const Buffer values(target, bytes_of(Values{kLarge - 1, kLarge + 1, kLarge + 2, kLarge + 3}));
  const auto bounds = [&](auto function, const void* data, size_t n, cccl_op_kind_t order) {
    const Buffer out(target, values.size());
    must(function(data, n, values.data(), 4, CCCL_INT64, as_int64(out), order, nullptr));
    return out.read_as<int64_t>();
  };
  CHECK(bounds(cccl_lower_bound, rising.data(), 4, CCCL_LESS) == Values{0, 1, 3, 3});
  CHECK(bounds(cccl_upper_bound, rising.data(), 4, CCCL_LESS) == Values{0, 3, 3, 4});
  CHECK(bounds(cccl_lower_bound, falling.data(), 4, CCCL_GREATER) == Values{4, 1, 1, 0});
  CHECK(bounds(cccl_upper_bound, falling.data(), 4, CCCL_GREATER) == Values{4, 3, 1, 1});
  CHECK(bounds(cccl_upper_bound, nullptr, 0, CCCL_LESS) == Values(4));
}
