// Comparators that are no strict weak ordering.
#include <cmath>
#include <numeric>
#include <random>

#include "errors/trial.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

// The state chooses the comparator, so that one build serves them all. A key starts with a float.
constexpr const char* kSource = R"(
extern "C" __device__ void compare(const int* kind, const float* left, const float* right,
                                   bool* first) {
  const float a = *left, b = *right;
  const unsigned x = a == a ? a : 0, y = b == b ? b : 0;
  switch (*kind) {
    case 0: *first = x < y; break;
    case 1: *first = false; break;
    case 2: *first = x <= y; break;
    case 3: *first = true; break;
    case 4: *first = ((x * 2654435761u ^ y) * 2246822519u) >> 31; break;
    case 5: *first = (x + 1) % 3 == y % 3; break;
    case 6: *first = x + 100 < y; break;
    default: *first = a < b;
  }
})";

struct Comparator {
  const char* name;
  bool is_valid;
  const char* evidence;
};

constexpr Comparator kComparators[] = {
    {"<", true, ""},
    {"always false", true, ""},
    {"<=", false, "goes before itself"},
    {"always true", false, "goes before itself"},
    {"random", false, "goes before"},
    {"rock, paper, scissors", false, "goes before"},
    {"< with a tolerance", false, "goes before"},
    {"< on NaN", false, "goes before"},
};

// Each key is a float in [0, 1000) or NaN, then filler. Each item is its key's position.
class Sorter {
 public:
  Sorter(Target target, Algorithm algorithm, size_t key_words, const Layout& layout)
      : words_(key_words),
        keys_(make_keys(layout.n * key_words)),
        segment_of_(layout.n),
        key_buffer_(target, 4 * keys_.size()),
        item_buffer_(target, 4 * layout.n),
        starts_(target, bytes_of(layout.starts)),
        ends_(target, bytes_of(layout.ends)),
        call_(make_call(target, algorithm, layout)),
        build_(call_),
        storage_(target, build_.storage_bytes(call_)) {
    for (const Segment& segment : layout.segments()) {
      for (size_t i = 0; i < segment.length; ++i) segment_of_[segment.at(i)] = segment.first;
    }
  }

  // Sorts in place, and checks that nothing was lost or has left its segment.
  Outcome sort(const Comparator& comparator) {
    const Deadline deadline;
    kind_ = static_cast<int>(&comparator - kComparators);
    std::vector<uint32_t> items(segment_of_.size());
    std::iota(items.begin(), items.end(), 0);
    key_buffer_.write(bytes_of(keys_));
    item_buffer_.write(bytes_of(items));
    Outcome outcome = attempt([&] {
      const cccl_status_t status = build_.start(call_, storage_);
      return status != CCCL_SUCCESS ? status : cccl_synchronize(nullptr);
    });
    storage_.check_guards();

    const auto keys = key_buffer_.read_as<float>();
    items = item_buffer_.read_as<uint32_t>();
    std::vector<bool> seen(items.size());
    size_t kept = 0;
    while (kept < items.size() && items[kept] < seen.size() && !seen[items[kept]] &&
           segment_of_[items[kept]] == segment_of_[kept] &&
           std::memcmp(&keys[kept * words_], &keys_[items[kept] * words_], 4 * words_) == 0) {
      seen[items[kept++]] = true;
    }
    CHECK(kept == items.size());
    return outcome;
  }

 private:
  static std::vector<float> make_keys(size_t count) {
    std::mt19937 random(count);
    std::vector<float> keys(count);
    for (float& key : keys) key = random() % 10 == 0 ? NAN : static_cast<float>(random() % 1000);
    return keys;
  }

  Call make_call(Target target, Algorithm algorithm, const Layout& layout) {
    Call call(target, algorithm);
    call.in = call.out =
        cccl_make_pointer(key_buffer_.data(), words_ == 1 ? cccl_make_type(CCCL_FLOAT32)
                                                          : cccl_make_struct_type(4 * words_, 4));
    call.in_items = call.out_items =
        cccl_make_pointer(item_buffer_.data(), cccl_make_type(CCCL_UINT32));
    call.op = cccl_make_stateful_op(cccl_make_source_op("compare", kSource), &kind_, 4, 4);
    call.starts = cccl_make_pointer(starts_.data(), cccl_make_type(CCCL_INT64));
    call.ends = cccl_make_pointer(ends_.data(), cccl_make_type(CCCL_INT64));
    layout.describe(call);
    return call;
  }

  int kind_ = 0;
  size_t words_;
  std::vector<float> keys_;
  std::vector<size_t> segment_of_;
  Buffer key_buffer_;
  Buffer item_buffer_;
  Buffer starts_;
  Buffer ends_;
  Call call_;
  Build build_;
  Buffer storage_;
};

void check_comparators(Target target, cccl_check_mode_t mode, Algorithm algorithm, size_t key_words,
                       const Layout& layout) {
  const CheckMode scope(mode);
  Sorter sorter(target, algorithm, key_words, layout);
  for (const Comparator& comparator : kComparators) {
    INFO(run_function(algorithm) << " by " << comparator.name << " on keys of " << 4 * key_words
                                 << " bytes, " << layout.name);
    const Outcome outcome = sorter.sort(comparator);
    if (comparator.is_valid || mode != CCCL_CHECK_STRICT) {
      CHECK(outcome.text() == kNothing);
    } else {
      CHECK_THAT(outcome,
                 Fails(CCCL_ERROR_OPERATOR_FAILED)
                     .naming("op")
                     .saying({"\"compare\"", "strict weak ordering", "key ", comparator.evidence}));
    }
  }
}

void check_comparators(Target target, cccl_check_mode_t mode, std::vector<size_t> sizes) {
  sizes.push_back(target == Target::gpu ? 5'300'007 : 200'003);
  for (const size_t key_words : {1, 5, 50}) {
    for (const size_t n : sizes) {
      if (n * key_words > 4'000'000) continue;
      check_comparators(target, mode, Algorithm::merge_sort, key_words, Layout::equal(1, n, 1));
    }
  }
}

void check_in_segments(Target target, cccl_check_mode_t mode, size_t key_words) {
  const size_t large = (target == Target::gpu ? 1'200'007 : 70'001) / key_words;
  std::vector<size_t> lengths = class_lengths(large / 100);
  lengths.push_back(large);
  check_comparators(target, mode, Algorithm::segmented_merge_sort, key_words,
                    Layout::of_lengths("every length", lengths));
  for (const Layout& layout :
       {Layout::equal(300, 13, 1), Layout::equal(30, 300, 1), Layout::equal(3, 100, 33),
        Layout::equal(1, large / 3, 3), Layout::equal(2, large / 24, 5)}) {
    check_comparators(target, mode, Algorithm::equal_segmented_sort, key_words, layout);
  }
}

}  // namespace

TARGET_TEST("Any comparator keeps every key with its item", "[comparator]") {
  check_comparators(target, CCCL_CHECK_DEFAULT, {2, 33, 1000, 8192, 20'011, 70'001});
}

TARGET_TEST("Strict mode finds a bad comparator and passes a good one", "[comparator]") {
  check_comparators(target, CCCL_CHECK_STRICT, {300, 8192, 70'001});
}

TARGET_TEST("The witness shows the keys' values", "[comparator]") {
  const CheckMode strict(CCCL_CHECK_STRICT);
  Sample sample(target, Algorithm::merge_sort);
  sample.call.op =
      sample_op(Algorithm::merge_sort, "if (*a == 4242 && *b == 4242) { *result = true; return; }");
  const Build build(sample.call);
  sample.run_and_verify(build);
  sample.set(500, 4242);
  const Buffer storage(target, build.storage_bytes(sample.call));
  CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
             Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"(4242)", "every element"}));
  CHECK(sample.input_intact());
  CHECK(keeps_every_element(sample));
}

TARGET_TEST("Any comparator keeps every key in its segment", "[comparator][ssort]") {
  check_in_segments(target, CCCL_CHECK_DEFAULT, 1);
  if (target == Target::gpu) check_in_segments(target, CCCL_CHECK_DEFAULT, 50);
}

TARGET_TEST("Strict mode finds a bad comparator in segments", "[comparator][ssort]") {
  check_in_segments(target, CCCL_CHECK_STRICT, 1);
}
