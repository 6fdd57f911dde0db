// Operators and iterators that the caller has compiled itself.
#include "host/functions.hpp"

#include <catch2/generators/catch_generators.hpp>

#include "support/array.hpp"
#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

constexpr size_t kItems = 150'011;

int32_t* data_of(const Buffer& buffer) { return reinterpret_cast<int32_t*>(buffer.data()); }

Outcome run_once(const Sample& sample) {
  const Build build(sample.call);
  const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
  return attempt([&] { return build.start(sample.call, storage); });
}

}  // namespace

TEST_CASE("host functions run every algorithm, with no compiler", "[host]") {
  in_child("bare", {"CCCL_C_CXX=/nonexistent"}, [] {
    for (const Algorithm algorithm : every_algorithm()) {
      for (const bool as_loops : {false, true}) {
        for (const size_t n : {size_t{1}, size_t{700}, kItems}) {
          CAPTURE(run_function(algorithm), as_loops, n);
          Sample sample(Target::cpu, algorithm, n);
          use_host_functions(sample.call, as_loops);
          int32_t* const in = data_of(sample.in);
          const bool reads = sample.first_argument().is_input() && n == 700 &&
                             sample.first_argument().member == &Call::in &&
                             !operator_arguments(algorithm).empty();
          if (reads) sample.call.in = host_iterator(in, false, as_loops);
          const Build build(sample.call);
          CHECK(build.result.scan.payload_kind == CCCL_PAYLOAD_HOST_BUILTIN);
          sample.run_and_verify(build);
        }
      }
    }
  });
}

TEST_CASE("a host function groups floats as source does", "[host]") {
  const Algorithm algorithm =
      GENERATE(Algorithm::reduce, Algorithm::inclusive_scan, Algorithm::equal_segmented_reduce,
               Algorithm::equal_segmented_exclusive_scan);
  std::vector<float> values(kItems);
  Random random(3);
  for (float& value : values) value = static_cast<float>(random.below(2000)) / 7 - 140;
  const Buffer in(Target::cpu, bytes_of(values));
  const float init = 0.3F;
  const cccl_op_t source = cccl_make_source_op(
      "add", "void add(const float* a, const float* b, float* r) { *r = *a + *b; }");
  const cccl_op_t compiled = plain_op(
      "add", +[](const float* a, const float* b, float* r) { *r = *a + *b; });
  for (const auto& [outer, inner] :
       {std::pair{1, 1}, {3001, 1}, {900, 1}, {7, 3}, {5000, 2}, {2, 40}}) {
    const auto result = [&](cccl_op_t op) {
      const Buffer out(Target::cpu, in.size());
      Call call(Target::cpu, algorithm);
      call.in = cccl_make_pointer(in.data(), type(CCCL_FLOAT32));
      call.out = cccl_make_pointer(out.data(), type(CCCL_FLOAT32));
      call.init = cccl_make_value(&init, type(CCCL_FLOAT32));
      call.op = op;
      call.outer = outer;
      call.inner = inner;
      call.n = kItems / outer / inner;
      Build(call).run(call);
      return out.read();
    };
    CAPTURE(outer, inner);
    CHECK(difference(type(CCCL_FLOAT32), result(compiled), result(source)) == "");
  }
}

TEST_CASE("a host function's failure has its place, its text and its element", "[host]") {
  const bool as_loop = GENERATE(false, true);
  const Fails failed = Fails(CCCL_ERROR_OPERATOR_FAILED);
  for (const Algorithm algorithm : {Algorithm::unary_transform, Algorithm::select_if,
                                    Algorithm::reduce, Algorithm::merge_sort}) {
    CAPTURE(run_function(algorithm), as_loop);
    Sample sample(Target::cpu, algorithm, kItems);
    sample.set(kItems - 9, kPoison);
    int32_t* const in = data_of(sample.in);
    use_host_functions(sample.call, as_loop);
    const bool is_map = !is_reduce(algorithm) && !is_sort(algorithm);
    CHECK_THAT(run_once(sample),
               failed.naming("op").saying({sample_name(algorithm), "ledger.c:42",
                                           "-1000000000 is 100% poison",
                                           is_map ? "on element 150002:" : "on elements "}));
    sample.call.in = host_iterator(in, false, as_loop);
    CHECK_THAT(run_once(sample), failed.saying({"\"get\"", "on element 150002:"}));
    CHECK(sample.input_intact());
  }
}

TEST_CASE("a host function may throw, and a loop may not stop without a word", "[host]") {
  Sample sample(Target::cpu, Algorithm::unary_transform);
  sample.set(77, 1000);
  sample.call.op = plain_op(
      "f", +[](const int32_t* a, int32_t* r) {
        if (*a == 1000) throw std::runtime_error("too much");
        *r = *a;
      });
  const Fails failed(CCCL_ERROR_OPERATOR_FAILED);
  CHECK_THAT(run_once(sample), failed.saying({"on element 77: too much"}));
  sample.call.op = cccl_make_host_loop_op(
      "f", [](void*, void* const*, const ptrdiff_t*, size_t) -> size_t { return 5; });
  CHECK_THAT(run_once(sample), failed.saying({"on element 5", "returned 5 for a count of 1000"}));
  cccl_fail_operator(nullptr, 0, "outside any run");
  CHECK(cccl_operator_should_stop() == 0);
}

TEST_CASE("a host function gets an aligned copy of each run's state", "[host]") {
  Sample sample(Target::cpu, Algorithm::unary_transform);
  const auto scale = +[](const int64_t* factor, const int32_t* a, int32_t* r) {
    *r = reinterpret_cast<uintptr_t>(factor) % 8 == 0 ? static_cast<int32_t>(*factor * *a) : 0;
  };
  alignas(8) std::array<char, 9> bytes{};
  sample.call.op = cccl_make_stateful_op(plain_op("scale", scale), &bytes[1], 8, 8);
  const Build build(sample.call);
  const int64_t factor = -1;
  std::memcpy(&bytes[1], &factor, sizeof factor);
  sample.run_and_verify(build);
}

TEST_CASE("host functions go with source, and with debug mode", "[host]") {
  Sample sample(Target::cpu, Algorithm::inclusive_scan, 5000);
  int32_t* const in = data_of(sample.in);
  int32_t* const out = data_of(sample.out);
  sample.call.op = sample_op(Role::fold);
  sample.call.in = host_iterator(in, false, true);
  sample.call.out = host_iterator(out, true, false);
  sample.run_and_verify(Build(sample.call));

  // Two builds share their compiled code, but not their functions.
  const CheckMode debug(CCCL_CHECK_DEBUG);
  sample.call.op = host_op(Role::fold, false);
  sample.run_and_verify(Build(sample.call));
  sample.call.op = plain_op(
      "add", +[](const int32_t* a, const int32_t* b, int32_t* r) { *r = *a - *b; });
  CHECK_THAT(run_once(sample), Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"not associative"}));
  CHECK((cccl_take_skipped_checks() & CCCL_SKIPPED_LTOIR_TYPES) != 0);
}

TEST_CASE("a host function is refused where its address means nothing", "[host]") {
  Sample sample(Target::cpu, Algorithm::reduce);
  use_host_functions(sample.call, false);
  const Build build(sample.call);
  void* bytes = nullptr;
  size_t size = 0;
  CHECK_THAT(
      attempt([&] { return try_serialize(&build.result, Algorithm::reduce, &bytes, &size); }),
      Fails(CCCL_ERROR_UNSUPPORTED).saying({"\"add\"", "this process"}));

  Call other = sample.call;
  other.op = plain_op(
      "add", +[](const int32_t*, const int32_t*, int32_t* r) { *r = 0; });
  CHECK_THAT(attempt([&] { return try_run(build.result, other, nullptr, &size); }),
             Fails(CCCL_ERROR_TYPE_MISMATCH).naming("op"));
  BuildResult result{};
  other.cc_major = 9;
  CHECK_THAT(attempt([&] { return try_compile(&result, other); }),
             Fails(CCCL_ERROR_UNSUPPORTED).naming("op").saying({"CCCL_CC_HOST"}));
  other.cc_major = CCCL_CC_HOST;
  other.op = cccl_make_host_op("add", nullptr);
  CHECK_THAT(attempt([&] { return try_compile(&result, other); }),
             Fails(CCCL_ERROR_INVALID_ARGUMENT).naming("op"));
}
