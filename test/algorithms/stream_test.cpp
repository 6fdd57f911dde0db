// Streams, threads and graphs.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <future>

#include "algorithms/sizes.hpp"
#include "support/gate.hpp"
#include "support/graph.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;
using namespace std::chrono_literals;

namespace {

bool thread_has_context() {
  void* context = nullptr;
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"))(&context);
  return context != nullptr;
}

void change_input(Sample& sample, int32_t by) {
  for (int32_t& value : sample.values) value = (value * 37 + by) % 100;
  sample.in.write(bytes_of(sample.values));
  sample.clear_output();
}

}  // namespace

GPU_TEST("A run follows earlier work on its stream and does not wait for it", "[stream]") {
  const Stream own(target);
  for (const Algorithm algorithm : every_build()) {
    const CheckMode mode(has_offsets(algorithm) ? CCCL_CHECK_DEFERRED : CCCL_CHECK_DEFAULT);
    Sample sample(target, algorithm, 100'000);
    const Build build(sample.call);
    const Buffer storage(target, build.storage_bytes(sample.call));
    const Buffer staged(target, bytes_of(sample.values));
    sample.run_and_verify(build);  // a first launch may load code, which waits
    for (cudaStream_t stream :
         {cudaStream_t{own}, cudaStreamPerThread, cudaStreamLegacy, cudaStream_t{}}) {
      INFO(run_function(algorithm) << " on stream " << stream);
      sample.call.stream = stream;
      const Buffer& data = sample.buffer_of(sample.first_argument());
      sample.clear_output();
      data.write(Bytes(data.size()));
      {
        const Gate gate(stream, 5s);
        must_cuda(cudaMemcpyAsync(data.data(), staged.data(), staged.size(),
                                  cudaMemcpyDeviceToDevice, stream));
        must(build.start(sample.call, storage));
        CHECK_FALSE(gate.passed());
      }
      CHECK_NOTHROW(sample.verify());
    }
  }
}

GPU_TEST("The CPU target waits for a stream that it is given", "[stream]") {
  const Stream stream(target);
  Sample sample(Target::cpu, Algorithm::reduce);
  const Build build(sample.call);
  const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
  sample.call.stream = stream;
  const Gate gate(stream, 100ms);
  must(build.start(sample.call, storage));
  CHECK(gate.passed());
  CHECK_NOTHROW(sample.verify());
}

GPU_TEST("A thread with no context can run and is left with none", "[stream]") {
  const Stream own(target);
  for (const Algorithm algorithm : every_build()) {
    for (cudaStream_t stream : {cudaStream_t{own}, cudaStream_t{}}) {
      INFO(run_function(algorithm) << " on stream " << stream);
      Sample sample(target, algorithm, 100'000);
      sample.call.stream = stream;
      const Build build(sample.call);
      const Buffer storage(target, build.storage_bytes(sample.call));
      auto has_context = std::async(std::launch::async, [&] {
        must(build.start(sample.call, storage));
        must(cccl_synchronize(stream));
        return thread_has_context();
      });
      CHECK_FALSE(has_context.get());
      CHECK_NOTHROW(sample.verify());
    }
  }
}

TARGET_TEST("One thread builds and another runs", "[stream]") {
  const Sample sample(target, Algorithm::inclusive_scan);
  Build build(Algorithm::inclusive_scan);
  std::async(std::launch::async, [&] { must(try_build(&build.result, sample.call)); }).get();
  CHECK_NOTHROW(sample.run_and_verify(build));
}

TARGET_TEST("Threads share a build on streams of their own", "[stream]") {
  const Deadline deadline;
  for (const Algorithm algorithm : affordable(target, every_build())) {
    INFO(run_function(algorithm));
    const Build build(Sample(target, algorithm).call);
    std::vector<std::future<void>> threads(6);
    for (unsigned seed = 0; seed < threads.size(); ++seed) {
      threads[seed] = std::async(std::launch::async, [&, seed] {
        const Stream stream(target);
        Sample sample(target, algorithm, 3001 << seed, seed);
        sample.call.stream = stream;
        const Buffer storage(target, build.storage_bytes(sample.call));
        for (int round = 0; round < 3; ++round) {
          change_input(sample, round);
          for (int run = 0; run < 5; ++run) must(build.start(sample.call, storage));
          must(cccl_synchronize(stream));
          sample.verify();
        }
      });
    }
    for (auto& thread : threads) CHECK_NOTHROW(thread.get());
  }
}

GPU_TEST("A captured run replays on new data", "[graph]") {
  const Stream stream(target);
  const Stream other(target);
  for (const Algorithm algorithm : every_build()) {
    const size_t large = std::ranges::count(kFamilies, algorithm) == 0 ? 1'500'007 : kLargeSort;
    for (const bool custom : {false, true}) {
      for (const size_t n : Sizes{100, 70'001, large}) {
        INFO(run_function(algorithm) << (custom ? " with source" : "") << ", n = " << n);
        const Deadline deadline;
        Sample sample(target, algorithm, n);
        if (custom) use_source(sample.call);
        sample.call.stream = stream;
        const Build build(sample.call);
        const Buffer storage(target, build.storage_bytes(sample.call));
        const Graph graph(stream, [&] { must(build.start(sample.call, storage)); });
        CHECK(sample.output_untouched());
        for (int replay = 0; replay < 4; ++replay) {
          INFO("replay " << replay);
          change_input(sample, replay);
          if (replay == 2) storage.write(Bytes(storage.size(), 0xFF));
          const Stream& on = replay == 3 ? other : stream;
          graph.launch(on);
          if (replay == 1) graph.launch(on);
          must(cccl_synchronize(on));
          CHECK_NOTHROW(sample.verify());
        }
      }
    }
  }
}

GPU_TEST("Graphs of one build replay side by side", "[graph]") {
  const Deadline deadline;
  for (const Algorithm algorithm : every_build()) {
    INFO(run_function(algorithm));
    const Stream first(target);
    const Stream second(target);
    Sample a(target, algorithm, 300'007, 1);
    Sample b(target, algorithm, 200'003, 2);
    a.call.stream = b.call.stream = first;
    const Build build(a.call);
    const Buffer a_storage(target, build.storage_bytes(a.call));
    const Buffer b_storage(target, build.storage_bytes(b.call));
    const Graph a_graph(first, [&] { must(build.start(a.call, a_storage)); });
    const Graph b_graph(first, [&] { must(build.start(b.call, b_storage)); });
    for (int replay = 0; replay < 50; ++replay) {
      a_graph.launch(first);
      b_graph.launch(second);
    }
    must_cuda(cudaDeviceSynchronize());
    CHECK_NOTHROW(a.verify());
    CHECK_NOTHROW(b.verify());
  }
}

GPU_TEST("A future init is read when the scan runs", "[graph]") {
  const Stream stream(target);
  Sample sample(target, Algorithm::exclusive_scan_future_value, 70'001);
  sample.call.stream = stream;
  const Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  sample.future_init.write(Bytes(4));
  const Graph graph(stream, [&] { must(build.start(sample.call, storage)); });
  sample.future_init.write(bytes_of(std::vector{Sample::kInit}));
  graph.launch(stream);
  must(cccl_synchronize(stream));
  CHECK_NOTHROW(sample.verify());
}
