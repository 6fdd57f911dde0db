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
  Sorter(Target target, size_t key_words, size_t n)
      : words_(key_words),
        keys_(make_keys(n * key_words)),
        key_buffer_(target, 4 * keys_.size()),
        item_buffer_(target, 4 * n),
        call_(make_call(target, n)),
        build_(call_),
        storage_(target, build_.storage_bytes(call_)) {}

  // Sorts in place, and checks that nothing was lost.
  Outcome sort(const Comparator& comparator) {
    const Deadline deadline;
    kind_ = static_cast<int>(&comparator - kComparators);
    std::vector<uint32_t> items(call_.n);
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

  Call make_call(Target target, size_t n) {
    Call call(target, Algorithm::merge_sort);
    call.in = call.out =
        cccl_make_pointer(key_buffer_.data(), words_ == 1 ? cccl_make_type(CCCL_FLOAT32)
                                                          : cccl_make_struct_type(4 * words_, 4));
    call.in_items = call.out_items =
        cccl_make_pointer(item_buffer_.data(), cccl_make_type(CCCL_UINT32));
    call.op = cccl_make_stateful_op(cccl_make_source_op("compare", kSource), &kind_, 4, 4);
    call.n = n;
    return call;
  }

  int kind_ = 0;
  size_t words_;
  std::vector<float> keys_;
  Buffer key_buffer_;
  Buffer item_buffer_;
  Call call_;
  Build build_;
  Buffer storage_;
};

void check_comparators(Target target, cccl_check_mode_t mode, std::vector<size_t> sizes) {
  const CheckMode scope(mode);
  sizes.push_back(target == Target::gpu ? 5'300'007 : 200'003);
  for (const size_t key_words : {1, 5, 50}) {
    for (const size_t n : sizes) {
      if (n * key_words > 4'000'000) continue;
      Sorter sorter(target, key_words, n);
      for (const Comparator& comparator : kComparators) {
        INFO(comparator.name << " on " << n << " keys of " << 4 * key_words << " bytes");
        const Outcome outcome = sorter.sort(comparator);
        if (comparator.is_valid || mode != CCCL_CHECK_STRICT) {
          CHECK(outcome.text() == kNothing);
        } else {
          CHECK_THAT(outcome, Fails(CCCL_ERROR_OPERATOR_FAILED)
                                  .naming("op")
                                  .saying({"\"compare\"", "strict weak ordering", "key ",
                                           comparator.evidence}));
        }
      }
    }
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
