// Throws and assertions that fire at run time.
#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "errors/limited.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

constexpr int32_t kPoison = -1'000'000;

// Fails with one poisoned input, and then works without it.
Outcome poisoned_run(Sample& sample, size_t position = 777) {
  const Deadline deadline;
  const Build build(sample.call);
  const Buffer storage(sample.call.target, build.storage_bytes(sample.call));
  sample.set(position, kPoison);
  Outcome outcome = attempt([&] { return build.start(sample.call, storage); });
  CHECK(sample.input_intact());
  sample.set(position, 1);
  sample.clear_output();
  must(build.start(sample.call, storage));
  must(cccl_synchronize(nullptr));
  CHECK_NOTHROW(sample.verify());
  return outcome;
}

Fails failed(const std::vector<std::string>& parts) {
  return Fails(CCCL_ERROR_OPERATOR_FAILED).saying(parts);
}

// Plants throws in one input, each followed by a correct run on the same storage.
class Planter {
 public:
  Planter(Target target, Algorithm algorithm, size_t n)
      : sample_(target, algorithm, n),
        build_(sample_.call),
        storage_(target, build_.storage_bytes(sample_.call)),
        random_(n) {
    sample_.run_and_verify(build_);
    keys_ = sample_.out.read();
    items_ = sample_.out_items.read();
  }

  void plant(int kind) {
    const size_t n = sample_.call.n;
    const bool sorts = sample_.call.algorithm == Algorithm::merge_sort;
    const size_t near = random_() % std::min<size_t>(n, 64);
    const size_t anywhere = random_() % n;
    std::vector<size_t> positions;
    constexpr int32_t kLarge = 1'000'000'000;
    sample_.limit = kLarge - 1;
    switch (kind % 8) {
      case 0: positions = {kind % 16 == 0 ? 0 : near}; break;
      case 1: positions = {kind % 16 == 1 ? n - 1 : n - 1 - near}; break;
      case 2: positions = {anywhere / 256 * 256}; break;
      case 3: positions = {anywhere}; break;
      case 4: sample_.limit = -1; break;  // every element at once
      default:
        if (sorts) {
          // The two largest keys must be compared, and cannot be before their runs are merged.
          positions = {anywhere, (anywhere + 1 + random_() % (n - 1)) % n};
          sample_.limit = kLarge + 100;
        } else {
          // No element is at fault, only a sum of many, as in a look-back or a last pass.
          const int32_t total =
              std::accumulate(sample_.values.begin(), sample_.values.end() - 1, Sample::kInit);
          sample_.limit = total - 1 - static_cast<int32_t>(kind % 8 == 5 ? 0 : random_() % total);
        }
    }
    INFO(run_function(sample_.call.algorithm)
         << ", n = " << n << ", limit " << sample_.limit << ", large values at "
         << (positions.empty() ? "none" : fill_in("$0 and $1", {positions[0], positions.back()})));
    const Deadline deadline;
    std::vector<int32_t> originals;
    for (const size_t position : positions) {
      originals.push_back(sample_.values[position]);
      sample_.set(position, kLarge);
    }
    expect_failure(sorts && kind / 8 % 2 == 0);
    for (size_t i = 0; i < positions.size(); ++i) sample_.set(positions[i], originals[i]);
    expect_success();
  }

 private:
  void expect_failure(bool sorts_in_place) {
    INFO((sorts_in_place ? "in place" : "not in place"));
    Call call = sample_.call;
    if (sorts_in_place) {
      sample_.out.write(sample_.in.read());
      sample_.out_items.write(sample_.in_items.read());
      call.in = call.out;
      call.in_items = call.out_items;
    }
    REQUIRE_THAT(attempt([&] { return build_.start(call, storage_); }),
                 Limited::over(sample_.limit));
    REQUIRE((sorts_in_place ? keeps_every_element(sample_) : sample_.input_intact()));
  }

  void expect_success() {
    sample_.limit = Limited::kNone;
    sample_.clear_output();
    must(build_.start(sample_.call, storage_));
    REQUIRE((sample_.out.read() == keys_ && sample_.out_items.read() == items_));
    storage_.check_guards();
  }

  Limited sample_;
  Build build_;
  Buffer storage_;
  std::mt19937_64 random_;
  Bytes keys_;
  Bytes items_;
};

}  // namespace

TARGET_TEST("A throw gives its message and its place", "[throw]") {
  for (const Algorithm algorithm : kFamilies) {
    Sample sample(target, algorithm);
    sample.call.op = sample_op(
        algorithm, R"(if (*a < 0 || *b < 0) throw std::invalid_argument("100%s \"négatif\"");)");
    const std::string file = fill_in("$0.cu", {sample_name(algorithm)});
    const Outcome outcome = poisoned_run(sample);
    REQUIRE_THAT(outcome, failed({"threw at " + file + ":2", "100%s \"négatif\"", "the output is"})
                              .in(run_function(algorithm))
                              .naming("op"));
    const cccl_location_t* at = cccl_error_location(outcome.error.get());
    REQUIRE(at != nullptr);
    CHECK(at->file == file);
    CHECK(at->line == 2);
    CHECK(contains(outcome.text(), fill_in(" on elements $0 to $1: ", {at->begin, at->end - 1})));
  }
}

TARGET_TEST("Numbers attach to a message", "[throw]") {
  const std::pair<const char*, const char*> rows[] = {
      {R"("{} and {}", -5, 18446744073709551615ULL)", "-5 and 18446744073709551615"},
      {R"("{} is not {}", 0.1f, -2.5e300)", "0.1 is not -2.5e+300"},
      {R"("saw", *b < 0 ? 42 : 0)", "saw: 42"},
  };
  for (const auto& [arguments, message] : rows) {
    Sample sample(target, Algorithm::inclusive_scan);
    sample.call.op = sample_op(Algorithm::inclusive_scan,
                               fill_in("if (*b < 0) throw cccl::error($0);", {arguments}));
    CHECK_THAT(poisoned_run(sample), failed({message}));
  }
}

TARGET_TEST("An assertion shows its condition", "[throw]") {
  for (const Algorithm algorithm : builds_with_operators()) {
    Sample sample(target, algorithm);
    sample.call.op = sample_op(algorithm, "assert(*a >= 0 && *b >= 0);");
    CHECK_THAT(poisoned_run(sample), failed({"assertion", ".cu:2", "*a >= 0 && *b >= 0"})
                                         .in(run_function(algorithm))
                                         .naming(operator_arguments(algorithm)[0].name));
  }
}

GPU_TEST("An assertion in LTO-IR shows its condition", "[throw]") {
  for (const Algorithm algorithm : builds_with_operators()) {
    Sample sample(target, algorithm);
    sample.call.op = make_op(Code::ltoir, sample_name(algorithm),
                             sample_source(algorithm, "assert(*a >= 0 && *b >= 0);"));
    CHECK_THAT(poisoned_run(sample), failed({"assertion", "ltoir.cu:2", "*a >= 0 && *b >= 0"}));
  }
}

TARGET_TEST("The last element of an exclusive scan reaches the operator", "[throw]") {
  Sample sample(target, Algorithm::exclusive_scan);
  sample.call.op = sample_op(Algorithm::exclusive_scan, "assert(*b >= 0);");
  CHECK_THAT(poisoned_run(sample, sample.call.n - 1), failed({"*b >= 0"}));
}

TARGET_TEST("An iterator's throw names the iterator and protects the access after it", "[throw]") {
  for (const Algorithm algorithm : affordable(target, every_build())) {
    Sample sample(target, algorithm, 70'001);
    void* const data = sample.buffer_of(sample.first_argument()).data();
    sample.call.*sample.first_argument().member = array_iterator(
        &data, false, "",
        R"(if (**at < 0) throw "no such row"; *at += (long long)(**at >> 8) << 30;)");
    CHECK_THAT(poisoned_run(sample, 69'000),
               failed({"fetch.cu:2", "no such row"})
                   .naming(iterator_arguments(algorithm)[0].name + ".dereference"));
  }
}

TARGET_TEST("An output iterator may throw", "[throw]") {
  for (const Algorithm algorithm : kFamilies) {
    Sample sample(target, algorithm);
    void* const data = sample.out.data();
    sample.call.out =
        array_iterator(&data, true, "", R"(if (*value < 0) throw std::range_error("overdrawn");)");
    CHECK_THAT(poisoned_run(sample), failed({"put.cu:2", "overdrawn"}));
  }
}

TARGET_TEST("A second operator's throw names it", "[throw]") {
  for (const Algorithm algorithm : builds_with_operators()) {
    if (operator_arguments(algorithm).size() < 2) continue;
    const OperatorArgument& second = operator_arguments(algorithm)[1];
    Sample sample(target, algorithm, 70'001);
    use_source(sample.call, R"(if (*a < 0 && *b < 0 && *a > -9) throw "first";)");
    sample.call.second_op = sample_op(second.role, R"(if (*a < 0 || *b < 0) throw "second";)");
    const bool folds = second.role == Role::fold;
    sample.set(60'000, folds ? sample.values[59'999] : kPoison);
    if (folds) sample.set_item(60'000, kPoison);
    CHECK_THAT(
        attempt_run(sample.call),
        failed({fill_in("$0.cu:2", {sample_name(second.role)}), ": second"}).naming(second.name));
    CHECK(sample.input_intact());
  }
}

TARGET_TEST("Each iterator of a map, a compaction or segments may throw", "[throw]") {
  for (const Algorithm algorithm : affordable(target, every_build())) {
    const Description& row = description_of(algorithm);
    if (row.reference == nullptr && (!has_offsets(algorithm) || row.operators.empty())) continue;
    const Deadline deadline;
    Sample sample(target, algorithm, 70'001);
    const auto& arguments = iterator_arguments(algorithm);
    std::vector<void*> data(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i) {
      data[i] = sample.buffer_of(arguments[i]).data();
      sample.call.*arguments[i].member =
          array_iterator(&data[i], arguments[i].is_output(), "if (*at == nullptr) return;",
                         R"(if (*at == nullptr) throw "no array";)");
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      INFO(run_function(algorithm) << ", " << arguments[i].name);
      void* const array = std::exchange(data[i], nullptr);
      CHECK_THAT(attempt_run(sample.call),
                 failed({arguments[i].is_output() ? "put.cu:2" : "fetch.cu:2", "no array"}));
      data[i] = array;
      CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
    }
  }
}

TARGET_TEST("A sort in place loses nothing when its other output throws", "[throw]") {
  for (const bool keys_in_place : {true, false}) {
    Sample sample(target, Algorithm::merge_sort, 70'001);
    const Buffer& kept = keys_in_place ? sample.in : sample.in_items;
    auto before = kept.read_as<int32_t>();
    void* const data = sample.out.data();
    const cccl_iterator_t throwing =
        array_iterator(&data, true, "", R"(if (*value == 50) throw std::range_error("fifty");)");
    sample.call.out = keys_in_place ? sample.call.in : throwing;
    sample.call.out_items = keys_in_place ? throwing : sample.call.in_items;
    const Build build(sample.call);
    const Buffer storage(target, build.storage_bytes(sample.call));
    CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }), failed({"fifty"}));
    auto after = kept.read_as<int32_t>();
    std::ranges::sort(before);
    std::ranges::sort(after);
    CHECK((after == before));
  }
}

TARGET_TEST("A sort vouches for its input unless an output iterator failed", "[throw]") {
  Sample sample(target, Algorithm::merge_sort, 70'001);
  void* const data = sample.in.data();
  const auto run = [&] {
    const Build build(sample.call);
    const Buffer storage(target, build.storage_bytes(sample.call));
    return attempt([&] { return build.start(sample.call, storage); });
  };
  SECTION("the comparator") {
    sample.call.out = array_iterator(&data, true);
    sample.call.op = sample_op(Algorithm::merge_sort, "assert(*a != 50 && *b != 50);");
    CHECK_THAT(run(), failed({"*a != 50", "the input still holds every element"}));
  }
  SECTION("the iterator") {
    sample.call.out = array_iterator(&data, true, "", "assert(*value != 50);");
    CHECK_THAT(run(), failed({"*value != 50", "may have replaced input"}));
  }
}

TARGET_TEST("A failed run in place says that the input is gone", "[throw]") {
  for (const Algorithm algorithm : {Algorithm::inclusive_scan, Algorithm::unary_transform,
                                    Algorithm::binary_transform, Algorithm::select_if}) {
    Limited sample(target, algorithm);
    sample.call.out = sample.call.in;
    sample.limit = 999;
    CHECK_THAT(attempt_run(sample.call), Limited::over(999).saying({"replaced part of the input"}));
  }
}

TARGET_TEST("A failed scan through an iterator does not vouch for the input", "[throw]") {
  Limited sample(target, Algorithm::inclusive_scan);
  void* const data = sample.call.in.state;
  sample.call.out = sample.call.in;
  sample.call.in = array_iterator(&data, false);
  sample.limit = 1000;
  const Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
             Limited::over(1000).saying({"may have replaced input"}));
}

GPU_TEST("A throw is reported from the block that met it", "[throw]") {
  Sample sample(target, Algorithm::inclusive_scan, 1'000'000);
  void* const data = sample.in.data();
  sample.call.in =
      array_iterator(&data, false, "",
                     R"(if (**at < 0) throw cccl::error("at {}/{}.", blockIdx.x, threadIdx.x);)");
  const Outcome outcome = poisoned_run(sample, 765'432);
  const cccl_location_t* at = cccl_error_location(outcome.error.get());
  REQUIRE(at != nullptr);
  CHECK_THAT(outcome, failed({fill_in("at $0/$1.", {at->block, at->thread})}));
}

TARGET_TEST("A thousand planted throws are each reported and followed by a correct run",
            "[throw]") {
  const size_t large = target == Target::gpu ? 5'300'007 : 200'003;
  int planted = 0;
  for (const Algorithm algorithm :
       {Algorithm::reduce, Algorithm::exclusive_scan, Algorithm::merge_sort}) {
    for (const auto& [n, count] : {std::pair<size_t, int>{2, 16},
                                   {100, 48},
                                   {5003, 96},
                                   {65'536, 80},
                                   {large / 10, 80},
                                   {large, 16}}) {
      Planter planter(target, algorithm, n);
      for (int kind = 0; kind < count; ++kind, ++planted) planter.plant(kind);
    }
  }
  CHECK(planted >= 1000);
}

TARGET_TEST("Throws planted in maps and compactions are each followed by a correct run",
            "[throw]") {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    if (operator_arguments(algorithm).empty()) continue;
    for (const size_t n : {2, 5003, 140'001, target == Target::gpu ? 5'300'007 : 300'007}) {
      Planter planter(target, algorithm, n);
      for (const int kind : {0, 1, 2, 3, 4, 8, 9}) planter.plant(kind);
    }
  }
}
