// When and to whom an operator's failure is reported.
#include <cuda_runtime_api.h>

#include <future>

#include "errors/job.hpp"
#include "support/graph.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

cccl_check_mode_t current_mode() {
  const cccl_check_mode_t mode = cccl_set_check_mode(CCCL_CHECK_DEFAULT);
  cccl_set_check_mode(mode);
  return mode;
}

}  // namespace

TEST_CASE("The check mode belongs to a thread and refuses other values", "[mode][cpu]") {
  const cccl_check_mode_t initial = current_mode();
  const CheckMode deferred(CCCL_CHECK_DEFERRED);
  CHECK(std::async(std::launch::async, current_mode).get() == initial);
  cccl_check_mode_t old{};
  const Outcome outcome = attempt([&] {
    old = cccl_set_check_mode(static_cast<cccl_check_mode_t>(4));
    return cccl_get_status();
  });
  CHECK_THAT(outcome, invalid("mode", {"4"}));
  CHECK(old == CCCL_CHECK_DEFERRED);
  CHECK(current_mode() == CCCL_CHECK_DEFERRED);
}

TEST_CASE("The environment sets the first check mode", "[mode][cpu]") {
  for (const auto& row : {std::pair{"strict", CCCL_CHECK_STRICT},
                          {"debug", CCCL_CHECK_DEBUG},
                          {"deferred", CCCL_CHECK_DEFERRED},
                          {"default", CCCL_CHECK_DEFAULT}}) {
    in_child(row.first, {fill_in("CCCL_C_CHECK=$0", {row.first})}, [&] {
      CHECK(current_mode() == row.second);
      CHECK(std::async(std::launch::async, current_mode).get() == row.second);
    });
  }
}

TARGET_TEST("Default and strict modes report from the run and only there", "[mode]") {
  const Deadline deadline;
  for (const cccl_check_mode_t mode : {CCCL_CHECK_DEFAULT, CCCL_CHECK_STRICT}) {
    const CheckMode scope(mode);
    for (const Algorithm algorithm : affordable(target, builds_with_operators())) {
      Job job(target, algorithm);
      CHECK_THAT(attempt([&] { return job.start(150); }), Limited::over(150));
      CHECK(cccl_synchronize(job.stream) == CCCL_SUCCESS);
      must(job.start(Limited::kNone));
      CHECK_NOTHROW(job.sample.verify());  // with no wait of ours
    }
  }
}

GPU_TEST("Strict mode waits even for code that cannot throw", "[mode]") {
  const CheckMode strict(CCCL_CHECK_STRICT);
  const Stream stream(target);
  Sample sample(target, Algorithm::merge_sort, 1'000'003);
  sample.call.stream = stream;
  const Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  must(build.start(sample.call, storage));
  CHECK(cudaStreamQuery(stream) == cudaSuccess);
}

TARGET_TEST("Deferred mode reports the first failure once from synchronize", "[mode]") {
  const Deadline deadline;
  const CheckMode deferred(CCCL_CHECK_DEFERRED);
  for (const Algorithm algorithm : affordable(target, builds_with_operators())) {
    Job job(target, algorithm);
    for (int round = 0; round < 2; ++round) {
      for (const int32_t limit : {Limited::kNone, 150 + round, 160, Limited::kNone}) {
        CHECK(job.start(limit) == CCCL_SUCCESS);
      }
      CHECK_THAT(
          synchronized(job.stream),
          Limited::over(150 + round).in("cccl_synchronize").saying({run_function(algorithm)}));
      CHECK_NOTHROW(job.sample.verify());
      CHECK(cccl_synchronize(job.stream) == CCCL_SUCCESS);
    }
  }
}

TARGET_TEST("A deferred failure outlives its build and its thread", "[mode]") {
  const Deadline deadline;
  Job job(target, Algorithm::reduce);
  std::async(std::launch::async, [&] {
    const CheckMode deferred(CCCL_CHECK_DEFERRED);
    must(job.start(150));
    must(try_cleanup(&job.build.result, Algorithm::reduce));
  }).get();
  CHECK_THAT(synchronized(job.stream), Limited::over(150));
}

GPU_TEST("A deferred failure stays with its stream", "[mode]") {
  const Deadline deadline;
  const CheckMode deferred(CCCL_CHECK_DEFERRED);
  Job failing(target, Algorithm::inclusive_scan);
  Job working(target, Algorithm::inclusive_scan);
  must(failing.start(150));
  must(working.start(Limited::kNone));
  must_cuda(cudaDeviceSynchronize());
  CHECK(cccl_synchronize(working.stream) == CCCL_SUCCESS);
  CHECK(cccl_synchronize(nullptr) == CCCL_SUCCESS);
  CHECK_NOTHROW(working.sample.verify());
  CHECK_THAT(synchronized(failing.stream), Limited::over(150));
}

TARGET_TEST("Threads that share a build each get their own failure", "[mode]") {
  const Deadline deadline;
  for (const Algorithm algorithm : affordable(target, builds_with_operators())) {
    const Build build(Limited(target, algorithm).call);
    const auto work = [&](int32_t id) {
      // On the CPU all threads have the same stream, NULL.
      const bool defers = target == Target::gpu && id % 2 == 0;
      const CheckMode mode(defers ? CCCL_CHECK_DEFERRED : CCCL_CHECK_DEFAULT);
      const Stream stream(target);
      Limited sample(target, algorithm, 20'011, stream);
      const Buffer storage(target, build.storage_bytes(sample.call));
      for (int round = 0; round < 12; ++round) {
        const bool fails = (round + id) % 3 != 0;
        sample.limit = fails ? 100 + id : Limited::kNone;
        cccl_status_t status = build.start(sample.call, storage);
        if (defers && status == CCCL_SUCCESS) status = cccl_synchronize(stream);
        if (!fails) {
          must(status);
          sample.verify();
        } else if (const Outcome outcome(status); !Limited::over(100 + id).match(outcome)) {
          throw std::runtime_error(fill_in("thread $0 got: $1", {id, outcome.text()}));
        }
      }
    };
    std::vector<std::future<void>> threads(8);
    for (int id = 0; id < 8; ++id) threads[id] = std::async(std::launch::async, work, id);
    for (auto& thread : threads) CHECK_NOTHROW(thread.get());
  }
}

GPU_TEST("Each replay of a graph reports its own failure", "[mode][graph]") {
  const Deadline deadline;
  const Stream other(target);
  constexpr int32_t kLimit = 900'000'000;
  for (const cccl_check_mode_t mode : {CCCL_CHECK_DEFAULT, CCCL_CHECK_STRICT}) {
    const CheckMode scope(mode);
    for (const Algorithm algorithm : affordable(target, builds_with_operators())) {
      Job job(target, algorithm);
      const Graph graph(job.stream, [&] { must(job.start(kLimit)); });
      int replay = 0;
      for (const bool fails : {false, true, true, false, true, false}) {
        INFO(run_function(algorithm) << ", mode " << mode << ", replay " << replay);
        const Stream& on = replay++ < 4 ? job.stream : other;
        job.sample.clear_output();
        job.sample.set(54'321, fails ? kLimit + 1 : 1);
        graph.launch(on);
        if (fails) {
          CHECK_THAT(synchronized(on), Limited::over(kLimit).saying({run_function(algorithm)}));
        } else {
          CHECK(synchronized(on).text() == kNothing);
          CHECK_NOTHROW(job.sample.verify());
        }
      }
    }
  }
}

GPU_TEST("A graph keeps its code and its messages after cleanup", "[mode][graph]") {
  const Deadline deadline;
  Job job(target, Algorithm::inclusive_scan);
  const Graph graph(job.stream, [&] { must(job.start(150)); });
  must(try_cleanup(&job.build.result, Algorithm::inclusive_scan));
  cccl_cache_clear_memory();
  std::async(std::launch::async, [&] {
    const Stream other(target);
    graph.launch(other);
    const Outcome outcome(cccl_synchronize(other));
    if (!Limited::over(150).match(outcome)) throw std::runtime_error("got: " + outcome.text());
  }).get();
  graph.launch(job.stream);
  CHECK_THAT(synchronized(job.stream), Limited::over(150));
}

GPU_TEST("What cannot be captured is refused and the capture goes on", "[mode][graph]") {
  Job job(target, Algorithm::reduce);
  Limited on_cpu(Target::cpu, Algorithm::reduce, 100, job.stream);
  const Build cpu_build(on_cpu.call);
  const Buffer cpu_storage(Target::cpu, cpu_build.storage_bytes(on_cpu.call));
  const Graph graph(job.stream, [&] {
    int32_t sum = 0;
    CHECK_THAT(synchronized(job.stream), unsupported("stream", {"captured"}));
    CHECK_THAT(attempt([&] { return cpu_build.start(on_cpu.call, cpu_storage); }),
               unsupported("stream", {"captured", "CPU"}));
    CHECK_THAT(attempt([&] {
                 return cccl_reduce(job.sample.in.data(), &sum, 100, CCCL_INT32, CCCL_PLUS, nullptr,
                                    job.stream);
               }),
               unsupported("out", {"host memory"}));
    must(job.start(Limited::kNone));
  });
  graph.launch(job.stream);
  must(cccl_synchronize(job.stream));
  CHECK_NOTHROW(job.sample.verify());
}
