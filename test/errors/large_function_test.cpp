// Functions that are too large to inline into every call of a kernel.
#include "builds/blob.hpp"
#include "errors/trial.hpp"

using namespace cccl_test;

namespace {

std::string guards(int count, const char* value) {
  std::string text;
  for (int i = 1; i <= count; ++i) {
    text +=
        fill_in(R"(if ($0 == -$1000000) throw cccl::error("guard $1 saw {}", $0); )", {value, i});
  }
  return text;
}

}  // namespace

TEST_CASE("Thirty guards take less than three times the code of one", "[large]") {
  for (const Algorithm algorithm : kFamilies) {
    Sample sample(Target::cpu, algorithm);
    sample.call.cc_major = 9;
    const auto size_with = [&](int count) {
      sample.call.op = sample_op(algorithm, guards(count, "*b"));
      return blob_of(sample.call).size();
    };
    CAPTURE(run_function(algorithm));
    const size_t one = size_with(1);
    CHECK(size_with(30) < 3 * one);
    if (algorithm != Algorithm::reduce) continue;
    const size_t out_of_line = size_with(8);
    const char* flag = "-DCCCL_C_INLINE";
    sample.call.config = {&flag, 1, nullptr, 0};
    CHECK(size_with(8) > 2 * out_of_line);
  }
}

TARGET_TEST("Large operators and iterators give the same results and failures",
            "[large][sanitize]") {
  for (const Algorithm algorithm : kFamilies) {
    Sample sample(target, algorithm, 70'001);
    const std::array<void*, 2> data{sample.in.data(), sample.out.data()};
    sample.call.op = sample_op(algorithm, guards(9, "(*a < *b ? *a : *b) / 1000000 * 1000000"));
    sample.call.in = array_iterator(&data[0], false, "", guards(6, "**at"));
    sample.call.out = array_iterator(&data[1], true, "", guards(6, "*value"));
    const Build build(sample.call);
    const Buffer storage(target, build.storage_bytes(sample.call));
    const auto run = [&] { return attempt([&] { return build.start(sample.call, storage); }); };
    const Fails fails(CCCL_ERROR_OPERATOR_FAILED);
    sample.set(69'000, -5'000'000);
    CHECK_THAT(run(), fails.saying({"fetch.cu:2", "guard 5 saw -5000000"}));
    sample.set(69'000, -8'500'000);
    CHECK_THAT(run(), fails.naming("op").saying({"saw -"}));
    sample.set(69'000, 1);
    CHECK_NOTHROW(sample.run_and_verify(build));
  }
}

TARGET_TEST("Large operators of maps and compactions give the same results and failures",
            "[large][sanitize]") {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    if (operator_arguments(algorithm).empty()) continue;
    Sample sample(target, algorithm, 70'001);
    use_source(sample.call, guards(9, "*a"));
    sample.set(69'000, -5'000'000);
    CHECK_THAT(attempt_run(sample.call),
               Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"guard 5 saw -5000000"}));
    sample.set(69'000, 1);
    CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
  }
}
