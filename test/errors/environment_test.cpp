// A machine that lacks something, a forked process, and a CUDA context in trouble.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <filesystem>

#include "errors/trial.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

Outcome attempt_to(decltype(&try_build) create, Algorithm algorithm, int cc_major, cccl_op_t op) {
  Call call = Sample(Target::cpu, algorithm).call;
  call.cc_major = cc_major;
  call.op = op;
  Build build(algorithm);
  return attempt([&] { return create(&build.result, call); });
}

void check_cpu_works() {
  for (const Algorithm algorithm : kFamilies) {
    const Sample sample(Target::cpu, algorithm);
    CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
  }
}

void check_no_device(const std::vector<std::string>& parts) {
  const Fails expected = Fails(CCCL_ERROR_NO_DEVICE).saying(parts);
  int count = -1;
  CHECK_THAT(attempt([&] { return cccl_get_device_count(&count); }), expected);
  CHECK(count == 0);
  for (const Algorithm algorithm : affordable(Target::cpu, builds_with_operators())) {
    const cccl_op_t op = sample_op(algorithm);
    CHECK_THAT(attempt_to(try_build, algorithm, CCCL_CC_CURRENT, op), expected);
    CHECK_THAT(attempt_to(try_compile, algorithm, CCCL_CC_CURRENT, op), expected);
    CHECK_THAT(attempt_to(try_build, algorithm, 9, op), expected);
    CHECK(attempt_to(try_compile, algorithm, 9, op).status == CCCL_SUCCESS);
  }
  check_cpu_works();
}

std::string stub_driver() { return toolkit_library_folder() + "/stubs/libcuda.so"; }

}  // namespace

TEST_CASE("With no driver only GPU work is refused", "[environment][cpu]") {
  in_child("missing", {"CCCL_C_DRIVER_LIBRARY=/no/such/libcuda %s.so"}, [] {
    check_no_device({"/no/such/libcuda %s.so", "CCCL_C_DRIVER_LIBRARY", "CCCL_CC_HOST"});
  });
  in_child("no driver at all", {"CCCL_C_DRIVER_LIBRARY=libm.so.6"},
           [] { check_no_device({"libm.so.6"}); });
  in_child("no GPU", {"CUDA_VISIBLE_DEVICES="}, [] { check_no_device({}); });
}

TEST_CASE("The toolkit's stub driver is named as such", "[environment][cpu]") {
  if (!std::filesystem::exists(stub_driver())) SKIP("this toolkit has no stub driver");
  in_child("stub", {"CCCL_C_DRIVER_LIBRARY=" + stub_driver()}, [] {
    check_no_device({"CUDA_ERROR_STUB_LIBRARY (34)", "stubs/libcuda.so"});
  });
}

TEST_CASE("A missing compiler is named with the path tried", "[environment][cpu]") {
  const auto lacks = [](const char* variable, const char* path, int cc_major, Code code) {
    in_child(fill_in("$0 $1", {variable, path}),
             {fill_in("$0=$1", {variable, path}), "CCCL_C_CACHE=off"}, [=] {
               for (const Algorithm algorithm : kFamilies) {
                 const cccl_op_t op =
                     make_op(code, sample_name(algorithm), sample_source(algorithm));
                 CHECK_THAT(attempt_to(try_compile, algorithm, cc_major, op),
                            Fails(CCCL_ERROR_TOOLCHAIN).saying({variable, path}));
               }
               check_cpu_works();
             });
  };
  lacks("CCCL_C_NVRTC_LIBRARY", "/no/such/libnvrtc.so", 9, Code::source);
  lacks("CCCL_C_NVRTC_LIBRARY", "/proc/self/cmdline", 9, Code::source);
  lacks("CCCL_C_NVJITLINK_LIBRARY", "/no/such/libnvJitLink.so", 9, Code::ltoir);
  lacks("CCCL_C_CXX", "/no/such/c++", CCCL_CC_HOST, Code::source);
}

TEST_CASE("Work on the CPU loads no part of CUDA", "[environment][cpu]") {
  std::vector<std::string> environment;
  if (std::filesystem::exists(stub_driver())) {
    environment.push_back("CCCL_C_DRIVER_LIBRARY=" + stub_driver());
  }
  in_child("fresh", environment, [] {
    Sample sample(Target::cpu, Algorithm::reduce);
    sample.call.op = sample_op(Algorithm::reduce);
    sample.run_and_verify(Build(sample.call));
    must(cccl_merge_sort(sample.in.data(), CCCL_INT32, nullptr, 0, 1000, CCCL_LESS, nullptr));
    const std::string maps = read_file("/proc/self/maps");
    REQUIRE(contains(maps, "libcccl_c"));
    for (const char* library : {"libcuda", "libnvrtc", "libnvJitLink"}) {
      INFO(library);
      CHECK_FALSE(contains(maps, library));
    }
  });
}

TEST_CASE("The CPU target works after fork", "[environment][cpu]") {
  for (const Algorithm algorithm : kFamilies) {
    const Sample sample(Target::cpu, algorithm, 300'000);
    const Build build(sample.call);
    sample.run_and_verify(build);  // starts the worker threads, which fork leaves behind
    CHECK(after_fork([&] {
            sample.run_and_verify(build);
            sample.run_and_verify(Build(sample.call));
            return "right";
          }) == "right");
  }
}

GPU_TEST("GPU work after fork is refused with advice to spawn", "[environment]") {
  const Sample sample(target, Algorithm::reduce);
  Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  const Fails expected = Fails(CCCL_ERROR_NO_DEVICE).saying({"fork", "spawn"});
  BuildResult fresh;
  const std::function<cccl_status_t()> calls[] = {[&] { return build.start(sample.call, storage); },
                                                  [&] { return try_build(&fresh, sample.call); },
                                                  [&] {
                                                    return cccl_reduce(
                                                        sample.in.data(), sample.out.data(), 1000,
                                                        CCCL_INT32, CCCL_PLUS, nullptr, nullptr);
                                                  }};
  for (const auto& call : calls) {
    CHECK(after_fork([&] {
            const Outcome outcome = attempt(call);
            must(try_cleanup(&build.result, Algorithm::reduce));
            return expected.match(outcome) ? "refused" : "got: " + outcome.text();
          }) == "refused");
  }
  CHECK_NOTHROW(sample.run_and_verify(build));
}

GPU_TEST("An unrelated CUDA error is neither reported nor cleared", "[environment]") {
  for (const Algorithm algorithm : kFamilies) {
    const Sample sample(target, algorithm);
    REQUIRE(cudaSetDevice(9999) == cudaErrorInvalidDevice);
    CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  }
}

GPU_TEST("A build outlives a device reset", "[environment]") {
  in_child("reset", {}, [&] {
    const auto make_sample = [&] {
      auto sample = std::make_unique<Sample>(target, Algorithm::inclusive_scan);
      sample->call.op = sample_op(Algorithm::inclusive_scan, "assert(*b >= 0);");
      return sample;
    };
    const Build build(make_sample()->call);
    make_sample()->run_and_verify(build);
    must_cuda(cudaDeviceReset());
    CHECK_NOTHROW(make_sample()->run_and_verify(build));
  });
}

GPU_TEST("After a fault on the GPU every call says that the context is lost", "[environment]") {
  for (const Algorithm algorithm : kFamilies) {
    in_child(family_of(algorithm), {}, [&] {
      const Stream stream(target);
      Sample sample(target, algorithm);
      sample.call.stream = stream;
      const Call good = sample.call;
      void* const nowhere = nullptr;
      sample.call.in = array_iterator(&nowhere, false);
      const Build good_build(good);
      Build build(sample.call);
      const Buffer storage(target, 1 << 20);
      const cccl_status_t started = build.start(sample.call, storage);
      CHECK((started == CCCL_SUCCESS || started == CCCL_ERROR_CONTEXT_LOST));

      const Fails lost =
          Fails(CCCL_ERROR_CONTEXT_LOST)
              .saying({"CUDA_ERROR_ILLEGAL_ADDRESS (700)", "earlier work", "restart"});
      const Outcome outcome = attempt([&] { return cccl_synchronize(stream); });
      REQUIRE_THAT(outcome, lost.saying({run_function(algorithm)}));
      CHECK(cccl_error_native(outcome.error.get())->context_lost);
      CHECK_THAT(attempt([&] { return good_build.start(good, storage); }), lost);
      CHECK_THAT(attempt([&] {
                   return cccl_inclusive_scan(good.in.state, good.in.state, good.n, CCCL_INT32,
                                              CCCL_PLUS, nullptr, nullptr);
                 }),
                 lost);
      CHECK(try_cleanup(&build.result, algorithm) == CCCL_SUCCESS);
    });
  }
}

TEST_CASE("Source compiles for the CPU in a process with no PATH", "[environment][cpu]") {
  in_child("no PATH", {"CCCL_C_CACHE=off"}, [] {
    unsetenv("PATH");
    Sample sample(Target::cpu, Algorithm::reduce);
    sample.call.op = sample_op(Algorithm::reduce);
    CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
  });
}

TEST_CASE("The report warns of NVIDIA's library in the same process", "[environment]") {
  in_child("namesake", {}, [] {
    CHECK_FALSE(contains(environment_report(), "warning"));
    const TempFolder folder;
    const std::string source = folder.write("theirs.c", "int cccl_device_reduce() { return 999; }");
    const std::string library = folder.path() + "/libcccl.c.parallel.so";
    REQUIRE(succeeds(fill_in("c++ -x c -shared -fPIC '$0' -o '$1'", {source, library})));
    REQUIRE(dlopen(library.c_str(), RTLD_NOW) != nullptr);
    CHECK(contains(environment_report(),
                   "warning: NVIDIA's CCCL C library is loaded too, from " + library));
  });
}
