// Blobs that released versions wrote. Every later release must open and run them, so the files
// under stored/ are never rewritten.
#include <algorithm>
#include <filesystem>
#include <fstream>

#include "builds/blob.hpp"
#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

constexpr int kStoredMajor = 9;
constexpr const char* kGuard = R"(if (*a < 0 || *b < 0) throw std::range_error("in debt");)";

// Each gives a Sample's result only if it is passed the state that it was built with.
constexpr int32_t kState = 1;
constexpr const char* kScaledAdd =
    "void add(const int* scale, const int* a, const int* b, int* r) { *r = *a + *b * *scale; }";
constexpr const char* kLessByGap =
    "void less(const int* gap, const int* a, const int* b, bool* r) { *r = *b - *a >= *gap; }";

enum class Form { builtin, source, throwing, unlinked, stateful, iterators };

struct Stored {
  const char* name;
  Target target;
  Algorithm algorithm;
  Form form;

  [[nodiscard]] std::string path() const {
    return source_path(std::string("test/builds/stored/v1/") + name + ".bin");
  }
};

// Between them, these launch every kernel and call every CPU step.
constexpr auto kStored = std::to_array<Stored>({
    {"sm90_reduce", Target::gpu, Algorithm::reduce, Form::builtin},
    {"sm90_scan_throwing", Target::gpu, Algorithm::exclusive_scan, Form::throwing},
    {"sm90_sort_builtin", Target::gpu, Algorithm::merge_sort, Form::builtin},
    {"sm90_sort_source", Target::gpu, Algorithm::merge_sort, Form::source},
    {"sm90_reduce_unlinked", Target::gpu, Algorithm::reduce, Form::unlinked},
    {"cpu_reduce", Target::cpu, Algorithm::reduce, Form::builtin},
    {"x86_64_scan_throwing", Target::cpu, Algorithm::exclusive_scan, Form::throwing},
    {"x86_64_sort_source", Target::cpu, Algorithm::merge_sort, Form::source},
    {"sm90_reduce_state", Target::gpu, Algorithm::reduce, Form::stateful},
    {"sm90_sort_strict", Target::gpu, Algorithm::merge_sort, Form::stateful},
    {"sm90_scan_iterators", Target::gpu, Algorithm::inclusive_scan_future_value, Form::iterators},
    {"sm90_sort_iterators", Target::gpu, Algorithm::merge_sort, Form::iterators},
    {"x86_64_reduce_state", Target::cpu, Algorithm::reduce, Form::stateful},
    {"x86_64_sort_strict", Target::cpu, Algorithm::merge_sort, Form::stateful},
    {"x86_64_scan_iterators", Target::cpu, Algorithm::inclusive_scan_future_value, Form::iterators},
    {"x86_64_sort_iterators", Target::cpu, Algorithm::merge_sort, Form::iterators},
});

cccl_op_t stateful_op(Algorithm algorithm, const int32_t* state) {
  const char* source = algorithm == Algorithm::merge_sort ? kLessByGap : kScaledAdd;
  return cccl_make_stateful_op(cccl_make_source_op(sample_name(algorithm), source), state,
                               sizeof *state, alignof(int32_t));
}

// A Sample, reached through iterators if the blob was built with them.
class StoredSample : public Sample {
 public:
  StoredSample(const Stored& stored, Target target, size_t n = 1000)
      : Sample(target, stored.algorithm, n) {
    if (stored.form != Form::iterators) return;
    const cccl_op_t step =
        cccl_make_source_op("step", "void step(int** at, const uint64_t* n) { *at += *n; }");
    const cccl_op_t fetch = cccl_make_source_op(
        "fetch", "void fetch(int** at, int* r) { assert(**at >= 0); *r = **at; }");
    const cccl_op_t put = cccl_make_source_op("put", "void put(int** at, int* x) { **at = *x; }");
    const std::array iterators{&call.in, &call.out, &call.in_items, &call.out_items};
    for (size_t i = 0; i < iterators.size(); ++i) {
      states_.at(i) = iterators.at(i)->state;
      *iterators.at(i) = cccl_make_iterator(step, i % 2 == 0 ? fetch : put, call.init.type,
                                            &states_.at(i), sizeof(void*), alignof(void*));
    }
  }

 private:
  std::array<void*, 4> states_{};
};

// Format 3 has a sample of each build that format 1 lacks, for each target, with operators that can
// throw.
constexpr const char* kNoDebt = R"(if (*a < 0) throw std::range_error("in debt");)";

const char* guard_for(Algorithm algorithm) {
  return description_of(algorithm).reference != nullptr ? kNoDebt : kGuard;
}

Algorithms format_3_builds() {
  Algorithms all = every_build();
  std::erase_if(all, [](Algorithm algorithm) { return std::ranges::count(kFamilies, algorithm); });
  return all;
}

std::string format_3_path(Target target, Algorithm algorithm) {
  return source_path(std::string("test/builds/stored/v3/") +
                     (target == Target::gpu ? "sm90_" : "x86_64_") +
                     description_of(algorithm).run.name + ".bin");
}

void open(const Stored& stored, Build& build) {
  const std::string blob = read_file(stored.path());
  REQUIRE(cccl_serialization_validate_blob(blob.data(), blob.size()) == CCCL_SUCCESS);
  must(try_open(build, stored.algorithm, blob));
  if (stored.form != Form::unlinked) return;
  const std::string code = compile_to_ltoir(sample_source(stored.algorithm));
  const void* bytes = code.data();
  const size_t size = code.size();
  must(try_link(&build.result, stored.algorithm, &bytes, &size, 1));
}

}  // namespace

TEST_CASE("version 1 blobs open", "[serialization]") {
  for (const Stored& stored : kStored) {
    CAPTURE(stored.name);
    Build build(stored.algorithm);
    open(stored, build);
    CHECK(build.result.scan.cc ==
          (stored.target == Target::gpu ? 10 * kStoredMajor : CCCL_CC_HOST));
  }
}

TARGET_TEST("version 1 blobs run, and their failures keep their messages", "[serialization]") {
  for (const Stored& stored : kStored) {
    if (stored.target != target) continue;
    CAPTURE(stored.name);
    Build build(stored.algorithm);
    open(stored, build);
    const cccl_status_t loaded = try_load(&build.result, stored.algorithm);
    if (loaded == CCCL_ERROR_UNSUPPORTED) SKIP(cccl_get_error());
    must(loaded);
    for (const size_t n : {1000, 100'003, target == Target::gpu ? 6'000'011 : 300'007}) {
      StoredSample sample(stored, target, n);
      sample.call.op = {};
      CHECK_NOTHROW(sample.run_and_verify(build));
      const Buffer storage(target, build.storage_bytes(sample.call));
      const auto run = [&] { return attempt([&] { return build.start(sample.call, storage); }); };
      const Fails fails(CCCL_ERROR_OPERATOR_FAILED);
      if (stored.form == Form::stateful && stored.algorithm == Algorithm::merge_sort) {
        const CheckMode strict(CCCL_CHECK_STRICT);
        CHECK_NOTHROW(sample.run_and_verify(build));
        const int32_t no_gap = 0;
        sample.call.op = stateful_op(stored.algorithm, &no_gap);
        CHECK_THAT(run(), fails.saying({"not a strict weak ordering", "goes before itself"}));
      }
      sample.set(n / 2, -1);
      if (stored.form == Form::throwing) CHECK_THAT(run(), fails.saying({"add.cu:2", "in debt"}));
      if (stored.form == Form::iterators) CHECK_THAT(run(), fails.saying({"fetch.cu:1", ">= 0"}));
    }
  }
}

TARGET_TEST("version 3 blobs run, and their failures keep their messages", "[serialization]") {
  for (const Algorithm algorithm : format_3_builds()) {
    const std::string path = format_3_path(target, algorithm);
    CAPTURE(path);
    Build build(algorithm);
    must(try_open(build, algorithm, read_file(path)));
    const cccl_status_t loaded = try_load(&build.result, algorithm);
    if (loaded == CCCL_ERROR_UNSUPPORTED) SKIP(cccl_get_error());
    must(loaded);
    for (const size_t n : {1000, target == Target::gpu ? 2'000'003 : 300'007}) {
      Sample sample(target, algorithm, n);
      use_source(sample.call, guard_for(algorithm));
      CHECK_NOTHROW(sample.run_and_verify(build));
      if (operator_arguments(algorithm).empty()) continue;
      sample.set(n / 2, -1);
      const Buffer storage(target, build.storage_bytes(sample.call));
      CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
                 Fails(CCCL_ERROR_OPERATOR_FAILED).saying({".cu:2", "in debt"}));
    }
  }
}

// Run by name when a release adds a format or a protocol, after adding its rows above.
TEST_CASE("write missing samples", "[.]") {
  for (const Stored& stored : kStored) {
    if (std::filesystem::exists(stored.path())) continue;
    StoredSample sample(stored, Target::cpu);
    if (stored.target == Target::gpu) sample.call.cc_major = kStoredMajor;
    if (stored.form == Form::unlinked) {
      sample.call.op = cccl_make_ltoir_op(sample_name(stored.algorithm), nullptr, 0);
    } else if (stored.form == Form::stateful) {
      sample.call.op = stateful_op(stored.algorithm, &kState);
    } else if (stored.form == Form::source || stored.form == Form::throwing) {
      sample.call.op = sample_op(stored.algorithm, stored.form == Form::throwing ? kGuard : "");
    }
    CHECK(std::ofstream(stored.path(), std::ios::binary) << blob_of(sample.call));
  }
  for (const Algorithm algorithm : format_3_builds()) {
    for (const Target target : {Target::cpu, Target::gpu}) {
      if (std::filesystem::exists(format_3_path(target, algorithm))) continue;
      Sample sample(Target::cpu, algorithm);
      if (target == Target::gpu) sample.call.cc_major = kStoredMajor;
      use_source(sample.call, guard_for(algorithm));
      CHECK(std::ofstream(format_3_path(target, algorithm), std::ios::binary)
            << blob_of(sample.call));
    }
  }
}
