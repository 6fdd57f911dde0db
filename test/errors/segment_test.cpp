// Mistakes in segments that only the data can show: bad offsets, and throws at every length.
#include <algorithm>

#include "errors/allocation.hpp"
#include "errors/job.hpp"
#include "support/gate.hpp"
#include "support/graph.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

constexpr size_t kItems = 40'009;
constexpr size_t kSegments = 600;
constexpr auto kUnwritten = static_cast<int32_t>(Buffer::kFill * 0x01010101U);

Algorithms with_offsets() {
  Algorithms all = every_algorithm();
  std::erase_if(all, [](Algorithm algorithm) { return !has_offsets(algorithm); });
  return all;
}

// None is empty. One is long, and the rest are of all sizes.
Layout random_layout(Random& random) {
  std::vector<size_t> lengths(kSegments);
  for (size_t& length : lengths) length = 1 + random.below(1 + (128 >> random.below(8)));
  for (const size_t length : {700, 3000, 17'000}) lengths[random.below(kSegments)] = length;
  Layout layout = Layout::of_lengths("random", lengths, random.below(4), 2);
  REQUIRE(layout.n < kItems);
  layout.ends.back() = kItems;
  layout.n = kItems;
  return layout;
}

// A Sample with 64-bit offsets that may change between runs. Its input ends with its allocation.
struct Segmented : Sample {
  Segmented(Target target, Algorithm algorithm)
      : Sample(target, algorithm, kItems),
        stream(target),
        input(tight(target, in.size())),
        wide_starts(target, 8 * kSegments),
        wide_ends(target, 8 * kSegments),
        build(prepared()),
        storage(target, build.storage_bytes(call)) {}

  Call& prepared() {
    if (call.target == Target::cpu) {
      std::memcpy(input.get(), values.data(), in.size());
    } else {
      must_cuda(cudaMemcpy(input.get(), in.data(), in.size(), cudaMemcpyDefault));
    }
    call.in.state = input.get();
    call.starts = cccl_make_pointer(wide_starts.data(), type(CCCL_INT64));
    call.ends = cccl_make_pointer(wide_ends.data(), type(CCCL_INT64));
    call.count = kSegments;
    call.stream = stream;
    return call;
  }

  void place(const Layout& segments) {
    layout = segments;
    wide_starts.write(bytes_of(layout.starts));
    wide_ends.write(bytes_of(layout.ends));
    clear_output();
  }

  [[nodiscard]] cccl_status_t start() const { return build.start(call, storage); }

  // Of the outputs that belong to no segment of `good`.
  [[nodiscard]] size_t stray_writes(const Layout& good) const {
    size_t strays = 0;
    for (const Buffer* buffer : {&out, &out_items}) {
      Values written = buffer->read_as<int32_t>();
      for (size_t s = 0; s < kSegments && !written.empty(); ++s) {
        if (good.starts[s] == good.ends[s]) continue;
        if (is_reduce(call.algorithm)) {
          written[s] = kUnwritten;
        } else {
          std::fill(written.begin() + good.starts[s], written.begin() + good.ends[s], kUnwritten);
        }
      }
      strays += written.size() - std::ranges::count(written, kUnwritten);
    }
    return strays;
  }

  Stream stream;
  Memory input;
  Buffer wide_starts;
  Buffer wide_ends;
  Build build;
  Buffer storage;
};

constexpr int kMistakes = 9;

void spoil(int64_t& start, int64_t& end, int mistake, Random& random) {
  const auto some = static_cast<int64_t>(1 + random.below(100'000));
  constexpr int64_t kEnd = kItems;
  switch (mistake % kMistakes) {
    case 0: start = -1; break;
    case 1: end = kEnd + 1; break;
    case 2: end = -some; break;
    case 3: start = end = kEnd + some; break;
    case 4: end += int64_t{1} << 32; break;  // its low half is fine
    case 5: start = INT64_MIN, end = INT64_MAX; break;
    case 6: start = kEnd + some; break;
    case 7: start = -some - 5, end = -some; break;
    default: end = kEnd + some * 1000;
  }
}

// `run` starts the job and gives its outcome, however that arrives.
void check_random_offsets(Segmented& job, int rounds, const std::function<Outcome()>& run) {
  Random random(static_cast<uint64_t>(job.call.algorithm));
  for (int round = 0; round < rounds; ++round) {
    const Deadline deadline;
    const Layout valid = random_layout(random);
    Layout bad = valid;
    Layout good = valid;
    std::vector<std::string> places;
    for (int count = round % 4 == 3 ? 200 : 1; count > 0; --count) {
      const size_t s = round == 0 ? 0 : round == 1 ? kSegments - 1 : random.below(kSegments);
      if (good.starts[s] == good.ends[s]) continue;
      spoil(bad.starts[s], bad.ends[s], round + count - 1, random);
      good.ends[s] = good.starts[s];
      places.push_back(fill_in("segment $0 runs from $1 to $2", {s, bad.starts[s], bad.ends[s]}));
    }
    INFO(run_function(job.call.algorithm)
         << ", round " << round << ": " << places.size() << " bad, such as: " << places.front());
    job.place(bad);
    const Outcome outcome = run();
    INFO(outcome);
    CHECK_THAT(outcome, invalid("", {run_function(job.call.algorithm)}));
    CHECK(
        std::ranges::any_of(places, [&](auto& place) { return contains(outcome.text(), place); }));
    CHECK(job.stray_writes(good) == 0);

    job.place(valid);
    REQUIRE(run().text() == kNothing);
    CHECK_NOTHROW(job.verify());
    job.storage.check_guards();
  }
}

// The assertion sees every element of a segment of two or more, and no other.
void check_throws(Target target, Algorithm algorithm, const Layout& layout) {
  INFO(run_function(algorithm) << ", " << layout.name);
  Sample sample(target, algorithm, layout.n);
  sample.layout = layout;
  layout.describe(sample.call);
  sample.starts.write(integers(CCCL_INT32, layout.starts).bytes);
  sample.ends.write(integers(CCCL_INT32, layout.ends).bytes);
  const Buffer totals(target, 4 * layout.segments().size());
  if (is_reduce(algorithm)) sample.call.out.state = totals.data();
  sample.call.op = sample_op(algorithm, "assert(*a >= 0 && *b >= 0);");
  const Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  const auto run = [&](const Call& call) {
    return attempt([&] { return build.start(call, storage); });
  };

  constexpr int32_t kPoison = -100'000'000;
  for (size_t s = 1; s < layout.starts.size(); ++s) {
    if (layout.ends[s - 1] != layout.starts[s]) sample.set(layout.ends[s - 1], kPoison);
  }
  Random random(layout.n);
  const Segments segments = layout.segments();
  for (size_t s = 0; s < segments.size();
       s += 1 + segments.size() / 12 * (layout.is_equal ? 6 : 0)) {
    const Deadline deadline;
    const size_t i =
        std::array{size_t{0}, segments[s].length - 1, random.below(segments[s].length)}[s % 3];
    INFO("element " << i << " of segment " << s << ", of length " << segments[s].length);
    Call call = sample.call;
    sample.set(segments[s].at(i), kPoison);
    if (is_sort(algorithm)) {
      sample.out.write(sample.in.read());
      sample.out_items.write(sample.in_items.read());
      call.in = call.out;
      call.in_items = call.out_items;
    }
    REQUIRE_THAT(run(call), Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"*a >= 0"}).naming("op"));
    CHECK((is_sort(algorithm) ? keeps_every_element(sample) : sample.input_intact()));
    sample.set(segments[s].at(i), 1);
    sample.clear_output();
    REQUIRE(run(sample.call).text() == kNothing);
    if (is_reduce(algorithm)) {
      for (size_t t = 0; const int32_t total : totals.read_as<int32_t>()) {
        int32_t expected = Sample::kInit;
        for (size_t j = 0; j < segments[t].length; ++j)
          expected += sample.values[segments[t].at(j)];
        if (total != expected) FAIL("segment " << t << " gives " << total << ", not " << expected);
        ++t;
      }
    } else {
      CHECK_NOTHROW(sample.verify());
    }
  }
  storage.check_guards();
}

}  // namespace

TARGET_TEST("A bad offset is reported with its segment", "[data][sanitize][segments]") {
  for (const Algorithm algorithm : with_offsets()) {
    Segmented job(target, algorithm);
    check_random_offsets(job, kMistakes, [&] { return attempt([&] { return job.start(); }); });
  }
}

TARGET_TEST("Deferred mode reports a bad offset from synchronize", "[data][mode][segments]") {
  const CheckMode deferred(CCCL_CHECK_DEFERRED);
  for (const Algorithm algorithm : with_offsets()) {
    Segmented job(target, algorithm);
    check_random_offsets(job, 2, [&] {
      must(job.start());
      return synchronized(job.stream);
    });
  }
}

GPU_TEST("Each replay of a graph reads and checks its own offsets", "[data][graph][segments]") {
  for (const Algorithm algorithm : with_offsets()) {
    Segmented job(target, algorithm);
    const Graph graph(job.stream, [&] { must(job.start()); });
    check_random_offsets(job, kMistakes, [&] {
      graph.launch(job.stream);
      return synchronized(job.stream);
    });
  }
}

TARGET_TEST("Segments that overlap leave a scan or a sort in bounds",
            "[data][sanitize][segments]") {
  for (const Algorithm algorithm : with_offsets()) {
    if (is_reduce(algorithm)) continue;
    Segmented job(target, algorithm);
    Random random(1);
    for (const size_t overlapping : {1, 20, 200}) {
      INFO(run_function(algorithm) << ", " << overlapping << " overlapping");
      const Deadline deadline;
      Layout layout = random_layout(random);
      for (size_t i = 0; i < overlapping; ++i) {
        const size_t s = random.below(kSegments);
        const size_t length = kItems >> random.below(10);
        layout.starts[s] = static_cast<int64_t>(random.below(kItems - length + 1));
        layout.ends[s] = layout.starts[s] + static_cast<int64_t>(length);
      }
      job.place(layout);
      // The library need not notice.
      if (const Outcome outcome = attempt([&] { return job.start(); });
          outcome.status != CCCL_SUCCESS) {
        CHECK_THAT(outcome, invalid("start_offset_in", {"overlap"}));
      }
      CHECK(job.stray_writes(layout) == 0);
      job.storage.check_guards();
      job.place(random_layout(random));
      must(job.start());
      CHECK_NOTHROW(job.verify());
    }
  }
}

TARGET_TEST("An offset is shown as its type has it", "[data][segments]") {
  for (const Algorithm algorithm : with_offsets()) {
    Sample sample(target, algorithm);
    sample.ends.write(bytes_of(Sample::Values{-7}), 4);
    CHECK_THAT(attempt_run(sample.call),
               invalid("end_offset_in", {"segment 1 runs from 2 to -7", "negative"}));
  }
  Sample sample(target, Algorithm::segmented_reduce_bounded);
  sample.starts.write(bytes_of(Sample::Values{-7}), 4);
  sample.call.starts.value_type = sample.call.ends.value_type = type(CCCL_UINT32);
  CHECK_THAT(attempt_run(sample.call),
             invalid("start_offset_in", {"segment 1 runs from 4294967289 to 6", "1000"}));
}

TARGET_TEST("An empty segment needs an initial value", "[data][segments]") {
  Sample sample(target, Algorithm::segmented_reduce_no_init);
  for (const int32_t end : {2, 1}) {
    sample.ends.write(bytes_of(Sample::Values{end}), 4);
    CHECK_THAT(attempt_run(sample.call),
               invalid("", {"segment 1 is empty", "the form that takes an initial value"}));
  }
  const Sample equal(target, Algorithm::equal_segmented_reduce_no_init, 0);
  const Build build(equal.call);
  const Buffer storage(target, 1 << 20);
  CHECK_THAT(attempt([&] { return build.start(equal.call, storage); }),
             invalid("length", {"the form that takes an initial value"}));
  CHECK(equal.output_untouched());
}

TARGET_TEST("A NULL input has only empty segments", "[data][arguments][segments]") {
  Segmented job(target, Algorithm::segmented_reduce);
  job.call.in.state = nullptr;
  Layout layout = Layout::of_lengths("empty", std::vector<size_t>(kSegments), 0, 3);
  job.place(layout);
  must(job.start());
  CHECK_NOTHROW(job.verify());

  layout.starts[77] = 0;
  layout.ends[77] = 1;
  job.place(layout);
  CHECK_THAT(attempt([&] { return job.start(); }), invalid("", {"segment 77 runs from 0 to 1"}));
}

GPU_TEST("A run waits for its offsets but not for equal segments", "[data][segments]") {
  using namespace std::chrono_literals;
  const Stream stream(target);
  for (const Algorithm algorithm : every_build()) {
    if (!has_offsets(algorithm) && !has_equal_segments(algorithm)) continue;
    INFO(run_function(algorithm));
    Sample sample(target, algorithm);
    sample.call.stream = stream;
    const Build build(sample.call);
    const Buffer storage(target, build.storage_bytes(sample.call));
    sample.run_and_verify(build);  // a first launch may load code, which waits
    const Gate gate(stream, has_offsets(algorithm) ? 100ms : 5000ms);
    must(build.start(sample.call, storage));
    CHECK(gate.passed() == has_offsets(algorithm));
  }
}

TARGET_TEST("A throw in a segment of any length is followed by a correct run",
            "[throw][segments]") {
  const size_t large = target == Target::gpu ? 300'007 : 70'001;
  for (const Algorithm algorithm :
       {Algorithm::segmented_reduce_bounded, Algorithm::segmented_inclusive_scan,
        Algorithm::segmented_merge_sort}) {
    check_throws(
        target, algorithm,
        Layout::of_lengths("with gaps", {2, 7, 30, 100, 400, 1500, 5000, 20'011, large}, 1, 5));
  }
  for (const Algorithm algorithm :
       {Algorithm::equal_segmented_reduce, Algorithm::equal_segmented_inclusive_scan,
        Algorithm::equal_segmented_sort}) {
    for (const Layout& layout :
         {Layout::equal(300, 5, 1), Layout::equal(24, 300, 1), Layout::equal(1, large, 1),
          Layout::equal(3, 20, 100), Layout::equal(1, large / 3, 2)}) {
      check_throws(target, algorithm, layout);
    }
  }
}
