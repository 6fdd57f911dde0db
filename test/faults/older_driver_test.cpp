// Drivers for CUDA 12, outdated drivers, and devices with no memory pools.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <filesystem>
#include <memory>
#include <numeric>

#include "faults/intercept.hpp"
#include "support/code.hpp"
#include "support/gate.hpp"
#include "support/graph.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

// In a process that has loaded such a driver, as a program that uses CUDA would have.
void with_driver(int version, Target behind, const std::function<void()>& body) {
  const std::string path = std::filesystem::path(shim_path()).replace_filename(OLDER_DRIVER_NAME);
  const std::vector<std::string> settings{
      "CCCL_C_DRIVER_LIBRARY=" + path, fill_in("CCCL_C_TEST_DRIVER_VERSION=$0", {version}),
      "CCCL_C_TEST_DRIVER=" + (behind == Target::gpu ? "libcuda.so.1" : shim_path())};
  in_child(std::to_string(version), settings, [&] {
    REQUIRE(dlopen(path.c_str(), RTLD_NOW) != nullptr);
    body();
  });
}

bool nvrtc_is_for_cuda_12() { return contains(environment_report(), "\nNVRTC: 12."); }

cccl_status_t sum(const void* in, void* out, uint64_t n, cccl_stream_t stream = nullptr) {
  return cccl_reduce(in, out, n, CCCL_INT32, CCCL_PLUS, nullptr, stream);
}

// The fake driver runs no kernel, and takes host memory for the device's.
void check_fake_runs() {
  for (const Algorithm algorithm : kFamilies) {
    Sample sample(Target::cpu, algorithm);
    sample.call.cc_major = CCCL_CC_CURRENT;
    sample.call.op = sample_op(algorithm, "assert(*a >= 0);");
    CHECK_NOTHROW(Build(sample.call).run(sample.call));
  }
  std::vector<int32_t> values(1000);
  int32_t total = 0;
  for (int i = 0; i < 3; ++i) must(sum(values.data(), &total, values.size()));
  const FakeCounts before = fake_counts();
  for (int i = 0; i < 3; ++i) must(sum(values.data(), &total, values.size()));
  CHECK(fake_counts().launches >= before.launches + 3);
  CHECK(fake_counts().allocations == before.allocations);
}

}  // namespace

TEST_CASE("An outdated driver is named with both versions on every path", "[driver]") {
  with_driver(12030, Target::cpu, [] {
    const char* found = "CUDA 12.3";
    const Fails outdated = Fails(CCCL_ERROR_NO_DEVICE).saying({found, "12.4", "550"});
    std::vector<int32_t> values(1000, 1);
    int32_t total = 0;
    // Before any other call, since that is how programs start.
    for (const FakeMemory kind : {FakeMemory::device, FakeMemory::managed}) {
      set_fake_memory(kind);
      CHECK_THAT(attempt([&] { return sum(values.data(), &total, values.size()); }), outdated);
      CHECK(total == 0);
    }
    int number = 0;
    CHECK_THAT(attempt([&] { return cccl_get_device_count(&number); }), outdated);
    CHECK_THAT(attempt([&] { return cccl_get_pointer_device(&total, &number); }), outdated);
    Sample sample(Target::cpu, Algorithm::reduce);
    Call on_gpu = sample.call;
    on_gpu.cc_major = CCCL_CC_CURRENT;
    Build build(Algorithm::reduce);
    CHECK_THAT(attempt([&] { return try_build(&build.result, on_gpu); }), outdated);
    CHECK(contains(environment_report(), found));

    set_fake_memory(FakeMemory::host);
    auto* const stream = reinterpret_cast<cccl_stream_t>(values.data());
    CHECK_THAT(attempt([&] { return sum(values.data(), &total, 10, stream); }), outdated);
    CHECK_THAT(attempt([&] { return cccl_synchronize(stream); }), outdated);
    CHECK_THAT(attempt([&] { return cccl_stream_wait(stream); }), outdated);
  });
}

TEST_CASE("With an outdated driver the CPU works, and waits for pinned memory", "[driver]") {
  with_driver(11080, Target::cpu, [] {
    std::vector<int32_t> values(1000, 1);
    for (const FakeMemory kind : {FakeMemory::host, FakeMemory::pinned}) {
      set_fake_memory(kind);
      int32_t total = 0;
      must(sum(values.data(), &total, values.size()));
      CHECK(total == 1000);
      CHECK(fake_counts().waits == (kind == FakeMemory::pinned ? 1 : 0));
    }
    must(cccl_synchronize(nullptr));
    CHECK(fake_counts().waits == 2);
  });
}

TEST_CASE("A driver for CUDA 12 refuses CUDA 13's code with both versions", "[driver]") {
  if (nvrtc_is_for_cuda_12()) SKIP("this test needs CUDA 13's NVRTC");
  with_driver(12080, Target::cpu, [] {
    if (nvrtc_is_for_cuda_12()) return;  // both are installed, and the right one was chosen
    const Fails refused = Fails(CCCL_ERROR_NO_DEVICE).saying({"CUDA 12.8", "CUDA 13.", "-cu12"});
    CHECK(contains(environment_report(), "a driver for CUDA 12.8 cannot run"));
    Sample sample(Target::cpu, Algorithm::reduce);
    sample.call.cc_major = CCCL_CC_CURRENT;
    // With NVRTC's code, and with the linker's.
    for (const Code code : {Code::source, Code::ltoir}) {
      sample.call.op =
          make_op(code, sample_name(Algorithm::reduce), sample_source(Algorithm::reduce));
      Build build(Algorithm::reduce);
      must(try_compile(&build.result, sample.call));
      CHECK_THAT(attempt([&] { return try_load(&build.result, Algorithm::reduce); }), refused);
    }
    int32_t total = 0;
    CHECK_THAT(attempt([&] { return sum(sample.in.data(), &total, 10); }), refused);
  });
}

TEST_CASE("The functions of a driver for CUDA 12.4 are enough", "[driver][cuda12]") {
  if (!nvrtc_is_for_cuda_12()) SKIP("this test needs CUDA 12's NVRTC");
  with_driver(12040, Target::cpu, check_fake_runs);
}

TEST_CASE("A fake device with no memory pools reuses its temporary storage", "[driver]") {
  with_driver(13000, Target::cpu, [] {
    CHECK(contains(environment_report(), "no memory pools"));
    check_fake_runs();
  });
}

GPU_TEST("With no memory pools, streams and graphs keep their storage apart", "[driver]") {
  with_driver(13000, target, [&] {
    constexpr uint64_t kCount = 1 << 20;
    std::vector<int32_t> expected(kCount);
    std::iota(expected.begin(), expected.end(), 1);
    const Buffer ones(target, bytes_of(std::vector<int32_t>(kCount, 1)));
    const auto scan = [&](const Buffer& out, cccl_stream_t stream) {
      must(cccl_inclusive_scan(ones.data(), out.data(), kCount, CCCL_INT32, CCCL_PLUS, nullptr,
                               stream));
    };
    const std::array<Stream, 3> streams{Stream(target), Stream(target), Stream(target)};
    const std::array outs{Buffer(target, ones.size()), Buffer(target, ones.size()),
                          Buffer(target, ones.size())};
    const Graph graph(streams[2], [&] { scan(outs[2], streams[2]); });
    for (int round = 0; round < 200; ++round) {
      scan(outs[0], streams[0]);
      scan(outs[1], streams[1]);
      graph.launch(streams[2]);
    }
    for (size_t i = 0; i < outs.size(); ++i) {
      must(cccl_synchronize(streams.at(i)));
      CHECK((outs.at(i).read_as<int32_t>() == expected));
    }

    const Gate gate(streams[0], std::chrono::seconds(20));
    scan(outs[0], streams[0]);
    scan(outs[0], streams[0]);
    CHECK_FALSE(gate.passed());
  });
}

GPU_TEST("With no memory pools, large storage goes back to the device", "[driver]") {
  with_driver(13000, target, [&] {
    constexpr uint64_t kCount = 100'000'000;
    void* keys = nullptr;
    must_cuda(cudaMalloc(&keys, kCount * sizeof(int32_t)));
    const std::unique_ptr<void, cudaError_t (*)(void*)> owner(keys, cudaFree);
    must_cuda(cudaMemset(keys, 1, kCount * sizeof(int32_t)));
    must_cuda(cudaMemset(static_cast<int32_t*>(keys) + kCount - 1, 0, sizeof(int32_t)));
    // All of these together would not fit.
    size_t free = 0;
    size_t total = 0;
    must_cuda(cudaMemGetInfo(&free, &total));
    for (uint64_t i = 0; i <= total / (kCount * sizeof(int32_t)); ++i) {
      must(cccl_merge_sort(keys, CCCL_INT32, nullptr, 0, kCount - 4096 * i, CCCL_LESS, nullptr));
    }
    int32_t first = -1;
    must_cuda(cudaMemcpy(&first, keys, sizeof first, cudaMemcpyDeviceToHost));
    CHECK(first == 0);
  });
}
