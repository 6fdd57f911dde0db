// Runs on stacks whose size the library cannot learn.
#include <sys/resource.h>
#include <ucontext.h>

#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <span>

#include "host/functions.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

constexpr size_t kPromisedBytes = 64 << 10;

// Runs `body` as a coroutine on `stack`, and gives the number of bytes that it used.
size_t depth_on(std::span<char> stack, const std::function<void()>& body) {
  constexpr char kPaint = 0x5A;
  static const std::function<void()>* running = nullptr;
  running = &body;
  std::ranges::fill(stack, kPaint);
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  callee.uc_link = &caller;
  makecontext(
      &callee, [] { (*running)(); }, 0);
  swapcontext(&caller, &callee);
  running = nullptr;
  return stack.end() - std::ranges::find_if(stack, [](char byte) { return byte != kPaint; });
}

// A coroutine's stack may lie within the thread's, where it looks as large as the thread's.
void check_depth(const Sample& sample, cccl_status_t expected) {
  const Build build(sample.call);
  const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
  std::array<char, 8 * kPromisedBytes> local;
  cccl_status_t status = CCCL_SUCCESS;
  CHECK(depth_on(local, [&] { status = build.start(sample.call, storage); }) < kPromisedBytes);
  CHECK(status == expected);
}

void skip_if_sanitized() {
  if (is_sanitized()) SKIP("sanitizers enlarge frames, and must be told of each coroutine");
}

}  // namespace

TEST_CASE("every run fits in a coroutine's stack of 64 KiB", "[host]") {
  skip_if_sanitized();
  const size_t n = GENERATE(700, 150'011);
  for (const Algorithm algorithm : every_algorithm()) {
    CAPTURE(run_function(algorithm), n);
    Sample sample(Target::cpu, algorithm, n);
    check_depth(sample, CCCL_SUCCESS);
    CHECK_NOTHROW(sample.verify());
    if (operator_arguments(algorithm).empty()) continue;
    use_host_functions(sample.call, false);
    check_depth(sample, CCCL_SUCCESS);
    sample.set(n - 2, kPoison);
    check_depth(sample, CCCL_ERROR_OPERATOR_FAILED);
  }
}

TEST_CASE("folds down columns, and debug mode, fit in a coroutine's stack of 64 KiB", "[host]") {
  skip_if_sanitized();
  const CheckMode mode(GENERATE(CCCL_CHECK_DEFAULT, CCCL_CHECK_DEBUG));
  for (const Algorithm algorithm :
       {Algorithm::equal_segmented_reduce, Algorithm::equal_segmented_exclusive_scan,
        Algorithm::equal_segmented_sort}) {
    for (const uint64_t inner : {2, 300}) {
      CAPTURE(run_function(algorithm), inner);
      Sample sample(Target::cpu, algorithm, 150'000);
      sample.call.inner = inner;
      sample.call.n /= inner;
      std::vector<int32_t> totals(inner);
      if (is_reduce(algorithm)) sample.call.out.state = totals.data();
      if (!operator_arguments(algorithm).empty()) use_host_functions(sample.call, false);
      check_depth(sample, CCCL_SUCCESS);
    }
  }
}

// The system then says that the main thread's stack reaches down to the heap, which later grows.
TEST_CASE("with no limit on the stack, a coroutine on the heap is still told apart", "[host]") {
  skip_if_sanitized();
  const rlimit none{RLIM_INFINITY, RLIM_INFINITY};
  if (setrlimit(RLIMIT_STACK, &none) != 0) SKIP("the stack has a hard limit");
  in_child("unlimited", {}, [] {
    const Sample sample(Target::cpu, Algorithm::inclusive_scan);
    const Build build(sample.call);
    sample.run_and_verify(build);
    const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
    std::vector<std::vector<char>> growth(1000, std::vector<char>(100'000));
    cccl_status_t status = CCCL_SUCCESS;
    CHECK(depth_on(growth.back(), [&] { status = build.start(sample.call, storage); }) <
          kPromisedBytes / 4);
    CHECK(status == CCCL_SUCCESS);
  });
}
