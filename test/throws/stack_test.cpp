// What would kill the CUDA context without a throw: recursion, traps, and a heap that runs out.
#include <cuda_runtime_api.h>

#include <catch2/generators/catch_generators.hpp>

#include "builds/blob.hpp"
#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

// Each gives 0 for any depth, in a way that the optimiser cannot see.
constexpr std::array kRecursions{
    R"(__device__ int dive(int n) {
         volatile int frame[40];
         frame[n % 40] = n;
         return n == 0 ? 0 : dive(n - 1) + frame[n % 40] - n;
       })",
    R"(__device__ int dive(int n);
       __device__ int (*next)(int) = dive;
       __device__ __noinline__ int hop(int n) { volatile int kept = n; return next(n) + kept - n; }
       __device__ int dive(int n) { volatile int kept = n; return n == 0 ? 0 : hop(n - 1) + kept - n; })",
    R"(__device__ __noinline__ int dive(int n) {
         volatile int* frame;  // NVRTC has no alloca, but nvcc makes this of it
         asm volatile("alloca.u64 %0, %1, 16; cvta.local.u64 %0, %0;" : "=l"(frame) : "l"(4L * n + 4));
         frame[0] = 0;
         frame[n] = 0;
         return frame[0] + frame[n];
       })"};

// A Sample whose operator first dives to the depth in its state.
struct Diver : Sample {
  Diver(Target target, Algorithm algorithm, Code code, const char* dive)
      : Sample(target, algorithm, 20'011) {
    const bool sorts = algorithm == Algorithm::merge_sort;
    const std::string source = fill_in(
        "$0\nextern \"C\" __device__ void op(const int* depth, const int* a, const int* b, $1* r) "
        "{ *r = *a + dive(*depth) $2 *b; }",
        {dive, sorts ? "bool" : "int", sorts ? "<" : "+"});
    call.op = cccl_make_stateful_op(make_op(code, "op", source), &depth, 4, 4);
  }

  Outcome run(const Build& build) const {
    const Buffer storage(call.target, build.storage_bytes(call));
    return attempt([&] { return build.start(call, storage); });
  }

  int32_t depth = 40;
};

Fails out_of_stack() {
  return Fails(CCCL_ERROR_OPERATOR_FAILED)
      .naming("op")
      .saying({"ran out of stack", "cudaLimitStackSize"});
}

}  // namespace

GPU_TEST("Recursion works, and fails cleanly when it is too deep", "[stack][sanitize]") {
  for (const char* dive : kRecursions) {
    for (const Code code : {Code::source, Code::ltoir}) {
      for (const Algorithm algorithm : kFamilies) {
        CAPTURE(dive, code == Code::source, run_function(algorithm));
        Diver sample(target, algorithm, code, dive);
        const Build build(sample.call);
        CHECK_NOTHROW(sample.run_and_verify(build));
        sample.depth = 1'000'000;
        CHECK_THAT(sample.run(build), out_of_stack());
        sample.depth = 40;
        CHECK_NOTHROW(sample.run_and_verify(build));
      }
    }
  }
}

GPU_TEST("Every depth of recursion gives the result or a status", "[stack]") {
  Diver sample(target, Algorithm::inclusive_scan, Code::source, kRecursions[0]);
  const Build build(sample.call);
  for (sample.depth = 40; sample.run(build).status == CCCL_SUCCESS; ++sample.depth) sample.verify();
  CHECK(sample.depth > 60);
  CHECK_THAT(sample.run(build), out_of_stack());

  // The hint works.
  sample.depth += 20;
  size_t limit = 0;
  must_cuda(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  must_cuda(cudaDeviceSetLimit(cudaLimitStackSize, 2 * limit));
  CHECK_NOTHROW(sample.run_and_verify(build));
  // A limit that was lowered after the build is raised again.
  sample.depth = 40;
  must_cuda(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
  CHECK_NOTHROW(sample.run_and_verify(build));
}

GPU_TEST("A stored build keeps the stack that its recursion needs", "[stack]") {
  Diver sample(target, Algorithm::reduce, Code::source, kRecursions[0]);
  Build build(Algorithm::reduce);
  must(try_open(build, Algorithm::reduce, blob_of(sample.call)));
  must(try_load(&build.result, Algorithm::reduce));
  CHECK_NOTHROW(sample.run_and_verify(build));
  sample.depth = 1'000'000;
  CHECK_THAT(sample.run(build), out_of_stack());
}

TEST_CASE("Only code that recurses asks for stack", "[stack]") {
  const auto stack_of = [](Code code, int cc_major, const char* dive) {
    Diver sample(Target::cpu, Algorithm::reduce, code, dive);
    sample.call.cc_major = cc_major;
    const std::string blob = blob_of(sample.call);
    CHECK(cccl_serialization_validate_blob(blob.data(), blob.size()) == CCCL_SUCCESS);
    // The stack that is wanted comes before the payload's length.
    uint64_t wanted = 0;
    blob.copy(reinterpret_cast<char*>(&wanted), sizeof wanted, blob.find("\177ELF") - 16);
    return wanted;
  };
  constexpr const char* kVirtual = R"(
    struct Base { __device__ virtual int get(int n) const { return n; } };
    struct Twice : Base { __device__ int get(int n) const override { return 2 * n; } };
    __device__ __noinline__ int ask(const Base& base, int n) { return base.get(n); }
    __device__ int dive(int n) { return ask(Base(), n) + ask(Twice(), n); })";
  for (const Code code : {Code::source, Code::ltoir}) {
    for (const int cc_major : {9, 10}) {
      CAPTURE(code == Code::source, cc_major);
      for (const char* dive : kRecursions) CHECK(stack_of(code, cc_major, dive) > 0);
      CHECK(stack_of(code, cc_major, kVirtual) == 0);
    }
  }
}

TARGET_TEST("A trap is a failure of the operator", "[stack]") {
  for (const Code code : {Code::source, Code::ltoir}) {
    if (code == Code::ltoir && target == Target::cpu) continue;
    for (const Algorithm algorithm : kFamilies) {
      Diver sample(target, algorithm, code,
                   "__device__ int dive(int n) { if (n < 0) __trap(); return 0; }");
      const Build build(sample.call);
      sample.depth = -1;
      CHECK_THAT(sample.run(build),
                 Fails(CCCL_ERROR_OPERATOR_FAILED).naming("op").saying({"aborted"}));
      sample.depth = 0;
      CHECK_NOTHROW(sample.run_and_verify(build));
    }
  }
}

TARGET_TEST("An allocation that fails throws", "[stack]") {
  const int alignment = GENERATE(1, 512);
  const std::string dive = fill_in(R"(struct alignas($0) Cell { volatile char byte; };
    int dive(int n) {
      if (n == 0) return 0;
      Cell* cells = new Cell[(1ULL << n) / $0];
      cells->byte = (size_t)cells % $0 != 0;
      const int zero = cells->byte + ((size_t)cells == 1);
      delete[] cells;
      return zero;
    })",
                                   {alignment});
  Diver sample(target, Algorithm::reduce, Code::source, dive.c_str());
  const Build build(sample.call);
  sample.depth = 60;
  CHECK_THAT(sample.run(build), Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"bad_alloc"}));
  sample.depth = 9;
  CHECK_NOTHROW(sample.run_and_verify(build));
}
