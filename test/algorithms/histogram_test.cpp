// Histograms, checked against a plain loop.
#include <cmath>

#include "algorithms/sweep.hpp"
#include "support/process.hpp"
#include "support/reference.hpp"

using namespace cccl_test;

namespace {

using Counts = std::vector<uint64_t>;

struct Bins {
  int count;
  Number lower;
  Number upper;
};

// One build, many runs.
class Histogram {
 public:
  Histogram(Target target, cccl_type_enum sample, cccl_type_enum level,
            cccl_type_enum counter = CCCL_INT32, Access access = Access::pointer)
      : samples_(target, type(sample), access, false, Code::source),
        bounds_(type(level), 2),
        call_(target, Algorithm::histogram),
        build_(Algorithm::histogram) {
    call_.in = samples_.descriptor;
    call_.counts = cccl_make_pointer(nullptr, type(counter));
    call_.lower = cccl_make_value(bounds_[0], bounds_.type);
    call_.upper = cccl_make_value(bounds_[1], bounds_.type);
    must(try_build(&build_.result, call_));
  }

  // A tenth lie outside the bins, as far as the type allows.
  Array spread_over(const Bins& bins, size_t n) {
    Array samples(call_.in.value_type, n);
    const Number margin = (bins.upper - bins.lower) / 20;
    for (size_t i = 0; i < n; ++i) {
      const Number share = static_cast<Number>(random_() >> 11) * 0x1p-53L;
      store(samples.type.type, samples[i], bins.lower - margin + 22 * margin * share);
    }
    return samples;
  }

  // Rows of `length` samples, `stride` apart, fill the array.
  Counts check(const Array& samples, const Bins& bins, size_t rows, size_t length, size_t stride) {
    const cccl_type_enum level = bounds_.type.type;
    const cccl_type_info counter = call_.counts.value_type;
    const size_t shift = random_.below(2) == 0 ? 0 : random_.below(16);
    INFO(name_of(samples.type) << (call_.in.type == CCCL_POINTER ? " samples" : " iterator")
                               << " shifted by " << shift << ", " << name_of(counter) << " x "
                               << bins.count << " bins from " << name_of(bounds_.type) << ' '
                               << bins.lower << " to " << bins.upper << ", " << rows << " rows of "
                               << length << " with stride " << stride);
    const Deadline deadline;
    store(level, bounds_[0], bins.lower);
    store(level, bounds_[1], bins.upper);
    samples_.allocate(samples.size(), shift);
    samples_.write(samples.bytes);
    const Buffer counters(call_.target, bins.count * counter.size, shift % 4 * counter.size);
    const int levels = bins.count + 1;
    call_.in = samples_.descriptor;
    call_.counts.state = counters.data();
    call_.levels = cccl_make_value(&levels, type(CCCL_INT32));
    call_.n = length;
    call_.outer = rows;
    call_.row_stride = static_cast<int64_t>(stride);
    build_.run(call_);

    Array counted(samples.type, 0);
    for (size_t row = 0; row < rows && length != 0; ++row) {
      const ByteView part = samples.slice(row * stride, length);
      counted.bytes.insert(counted.bytes.end(), part.begin(), part.end());
    }
    Counts expected(bins.count);
    reference::histogram(counted, level, load(level, bounds_[0]), load(level, bounds_[1]),
                         expected);
    const Array narrowed = integers(counter.type, {expected.begin(), expected.end()});
    CHECK(difference(counter, counters.read(), narrowed.bytes) == kNothing);
    return expected;
  }

  Counts check(const Array& samples, const Bins& bins) {
    return check(samples, bins, 1, samples.size(), samples.size());
  }
  void check(const Bins& bins, size_t n) { check(spread_over(bins, n), bins); }

 private:
  Range samples_;
  Array bounds_;
  Call call_;
  Build build_;
  Random random_{1};
};

Array array_of(cccl_type_enum primitive, const std::vector<Number>& values) {
  Array array(type(primitive), 0);
  for (const Number value : values) store(primitive, array.grow(), value);
  return array;
}

// Kernels change with the number of bins, at limits that are tuning values.
std::vector<int> bin_counts(Target target) {
  if (target == Target::cpu) return {1, 2, 7, 256, 2049, 65'536, 1 << 20};
  std::vector<int> counts{1, 3, 7, 100, 1000, 12'288, 12'289, 50'000, 58'000, 100'003, 3'000'017};
  for (int count = 2; count <= 1 << 20; count *= 2) counts.insert(counts.end(), {count, count + 1});
  return counts;
}

size_t many_samples(Target target) { return target == Target::gpu ? 1'500'007 : 140'001; }

}  // namespace

TARGET_TEST("A histogram counts any number of samples", "[histogram]") {
  Histogram histogram(target, CCCL_INT32, CCCL_INT32);
  for (const size_t n : many_sizes(target, target == Target::gpu ? 4 : 64)) {
    histogram.check({n % 2 == 0 ? 100 : 70'001, -1000, 99'000}, n);
  }
}

TARGET_TEST("A histogram has from one bin to a million", "[histogram]") {
  for (const cccl_type_enum counter : {CCCL_INT32, CCCL_UINT64}) {
    Histogram histogram(target, CCCL_INT32, CCCL_INT32, counter);
    const Array samples = histogram.spread_over({1, -5, 1 << 21}, many_samples(target));
    for (const int count : bin_counts(target)) histogram.check(samples, {count, -5, 1 << 21});
    histogram.check({5000, 0, 7}, 1000);
    histogram.check({4096, 0, 4096}, 70'001);
  }
}

// More than a 16-bit counter holds, in any one block.
TARGET_TEST("A histogram counts samples that are all or mostly equal", "[histogram]") {
  const size_t n = target == Target::gpu ? 20'000'003 : 140'001;
  for (const cccl_type_enum counter : {CCCL_INT32, CCCL_UINT64}) {
    Histogram histogram(target, CCCL_INT32, CCCL_INT32, counter);
    Random random(1);
    const Array equal = drawn_from(array_of(CCCL_INT32, {777'777}), n, random);
    const Array few =
        drawn_from(array_of(CCCL_INT32, {0, 0, 0, 1, 16, 65'536, -1, 999'999}), n / 4, random);
    for (const int count : {256, 2048, 65'536, 1 << 20}) {
      histogram.check(equal, {count, 0, 1 << 20});
      histogram.check(few, {count, 0, 1 << 20});
    }
  }
}

TARGET_TEST("A histogram skips the padding between rows", "[histogram]") {
  const size_t many = many_samples(target) / 8;
  for (const auto& [sample, access] : {std::pair{CCCL_INT32, Access::pointer},
                                       {CCCL_UINT8, Access::pointer},
                                       {CCCL_UINT16, Access::iterator}}) {
    Histogram histogram(target, sample, CCCL_INT32, CCCL_INT32, access);
    for (const auto& [rows, length, stride] :
         std::vector<std::array<size_t, 3>>{{0, 5, 9},
                                            {5, 0, 9},
                                            {1, 1000, 1},
                                            {7, 100, 100},
                                            {2, 1, 2},
                                            {many, 1, 3},
                                            {many / 4, 3, 4},
                                            {1000, 64, 80},
                                            {100, 1021, 1031},
                                            {3, many, many + 5}}) {
      for (const int count : {50, 70'001}) {
        const Bins bins{count, 10, 210};
        // The last row has no padding after it.
        const size_t n = rows * length == 0 ? 0 : (rows - 1) * stride + length;
        histogram.check(histogram.spread_over(bins, n), bins, rows, length, stride);
      }
    }
  }
}

TARGET_TEST("A histogram takes samples and levels of mixed types", "[histogram]") {
  for (const auto& [sample, level] : {std::pair{CCCL_INT8, CCCL_INT32},
                                      {CCCL_UINT16, CCCL_INT32},
                                      {CCCL_UINT64, CCCL_INT32},
                                      {CCCL_FLOAT16, CCCL_INT32},
                                      {CCCL_INT16, CCCL_INT16},
                                      {CCCL_INT64, CCCL_INT64},
                                      {CCCL_UINT32, CCCL_INT64},
                                      {CCCL_INT32, CCCL_FLOAT32},
                                      {CCCL_BFLOAT16, CCCL_BFLOAT16},
                                      {CCCL_FLOAT32, CCCL_FLOAT32},
                                      {CCCL_FLOAT32, CCCL_FLOAT64},
                                      {CCCL_FLOAT64, CCCL_FLOAT64}}) {
    Histogram histogram(target, sample, level);
    const Number lower = sample == CCCL_UINT64 ? 11 : -37;
    Random random(sample);
    for (const int count : {1, 13, 256, 100'003}) {
      const Bins bins{count, lower, 101};
      histogram.check(bins, many_samples(target) / 16);
      histogram.check(drawn_from(special_values(sample), 1000, random), bins);
    }
  }
}

TARGET_TEST("A histogram's range may span its whole sample type", "[histogram]") {
  struct Row {
    cccl_type_enum sample;
    cccl_type_enum level;
    Bins bins;
  };
  for (const auto& [sample, level, bins] :
       std::vector<Row>{{CCCL_INT8, CCCL_INT32, {256, -128, 128}},
                        {CCCL_UINT8, CCCL_INT32, {256, 0, 256}},
                        {CCCL_UINT8, CCCL_UINT8, {7, 0, 255}},
                        {CCCL_UINT16, CCCL_INT32, {65'536, 0, 65'536}},
                        {CCCL_INT32, CCCL_INT32, {1000, INT32_MIN, INT32_MAX}},
                        {CCCL_UINT32, CCCL_INT64, {65'537, 0, 0x1p32L}},
                        {CCCL_INT64, CCCL_INT64, {1, INT64_MIN, INT64_MAX}},
                        {CCCL_INT64, CCCL_INT64, {7, -0x1p60L - 1, 0x1p60L + 3}},
                        {CCCL_FLOAT16, CCCL_INT32, {100, -65'504, 65'505}}}) {
    Histogram histogram(target, sample, level);
    Random random(sample);
    histogram.check(random_array(type(sample), 70'001, random), bins);
    histogram.check(special_values(sample), bins);
  }
  // Its width is no finite float.
  const Bins widest{4, -0x1.fffffep127L, 0x1.fffffep127L};
  const Buffer samples(
      target, array_of(CCCL_FLOAT32, {widest.lower, -1e38, -1e37, 1e37, 2e38, widest.upper}).bytes);
  const Array bounds = array_of(CCCL_FLOAT32, {widest.lower, widest.upper});
  const Buffer counts(target, 32);
  must(cccl_histogram(samples.data(), 6, CCCL_FLOAT32, reinterpret_cast<int64_t*>(counts.data()), 4,
                      bounds[0], bounds[1], CCCL_FLOAT32, nullptr));
  CHECK(counts.read_as<uint64_t>() == Counts{1, 2, 1, 1});
}

TARGET_TEST("Integers on the edges of bins are counted exactly", "[histogram]") {
  for (const cccl_type_enum primitive : {CCCL_INT32, CCCL_INT64}) {
    Histogram histogram(target, primitive, primitive);
    const int64_t width = primitive == CCCL_INT32 ? 2'000'003 : 18'014'398'509'481'985;
    const int count = primitive == CCCL_INT32 ? 1000 : 31;
    const Bins bins{count, -5, static_cast<Number>(count * width - 5)};
    std::vector<Number> edges;
    for (int64_t bin = 0; bin <= bins.count; ++bin) {
      edges.insert(edges.end(), {bins.lower + bin * width - 1, bins.lower + bin * width});
    }
    CHECK(histogram.check(array_of(primitive, edges), bins) == Counts(bins.count, 2));
  }
}

TARGET_TEST("Only histogram_even puts a float on an edge in the bin below", "[histogram]") {
  for (const auto& [primitive, edge] : {std::pair{CCCL_FLOAT32, 41.0L}, {CCCL_FLOAT64, 49.0L}}) {
    const Array sample = array_of(primitive, {edge});
    CHECK(Histogram(target, primitive, primitive).check(sample, {2, 0, 2 * edge}) == Counts{1, 0});
    const Array bounds = array_of(primitive, {0, 2 * edge});
    const Buffer in(target, sample.bytes);
    const Buffer counts(target, 16);
    must(cccl_histogram(in.data(), 1, primitive, reinterpret_cast<int64_t*>(counts.data()), 2,
                        bounds[0], bounds[1], primitive, nullptr));
    CHECK(counts.read_as<uint64_t>() == Counts{0, 1});
  }
}

TARGET_TEST("The first float at or above an edge is in the bin that starts there", "[histogram]") {
  const auto check = [&]<class T>(T lower, T upper, cccl_type_enum primitive) {
    for (int bins = 2; bins <= 100; ++bins) {
      CAPTURE(primitive, lower, upper, bins);
      std::vector<T> firsts;
      for (int bin = 0; bin < bins; ++bin) {
        // Both sides of the comparison are exact in a long double.
        const Number multiple = Number{lower} * (bins - bin) + Number{upper} * bin;
        const auto edge = static_cast<T>(multiple / bins);
        firsts.push_back(Number{edge} * bins < multiple ? std::nextafter(edge, upper) : edge);
      }
      const Buffer in(target, bytes_of(firsts));
      const Buffer counts(target, bins * sizeof(int64_t));
      must(cccl_histogram(in.data(), bins, primitive, reinterpret_cast<int64_t*>(counts.data()),
                          bins, &lower, &upper, primitive, nullptr));
      REQUIRE(counts.read_as<uint64_t>() == Counts(bins, 1));
    }
  };
  for (const auto& [lower, upper] : {std::pair{-1.0, 1.0}, {-3, 7}, {0, 1}, {0.1, 0.7}}) {
    check(lower, upper, CCCL_FLOAT64);
    check(static_cast<float>(lower), static_cast<float>(upper), CCCL_FLOAT32);
  }
}

TARGET_TEST("A float just under the upper bound is in the last bin", "[histogram]") {
  for (const cccl_type_enum primitive : {CCCL_FLOAT32, CCCL_FLOAT64}) {
    Histogram histogram(target, primitive, primitive);
    for (const int count : {1, 3, 10, 49, 1000, 65'537}) {
      for (const float upper : {0.1F, 1.0F, 7.0F}) {
        const Number under = primitive == CCCL_FLOAT32 ? std::nextafter(upper, 0.0F)
                                                       : std::nextafter(double{upper}, 0.0);
        const Array samples = array_of(primitive, {under, upper, NAN, INFINITY});
        CHECK(histogram.check(samples, {count, -100, upper}).back() == 1);
      }
    }
  }
}

GPU_TEST("Every histogram kernel runs", "[sanitize][histogram]") {
  Histogram histogram(target, CCCL_INT32, CCCL_INT32);
  for (const int count : {7, 2048, 30'000, 65'536, 1 << 20}) {
    const Bins bins{count, 0, 1 << 20};
    histogram.check(bins, 70'001);
    histogram.check(histogram.spread_over(bins, 10'000), bins, 100, 37, 100);
  }
}
