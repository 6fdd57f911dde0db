// The kernels compile for the GPUs that NVRTC knows, with no driver.
#include <cccl/c/cccl.h>
#include <nvrtc.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "support/array.hpp"
#include "support/sample.hpp"

namespace {

const cccl_type_info type = cccl_make_type(CCCL_INT32);
const cccl_iterator_t data = cccl_make_pointer(nullptr, type);

template <class Build, class Compile>
void check_each_architecture(Compile compile, cccl_status_t (*cleanup)(Build*)) {
  setenv("CCCL_C_DRIVER_LIBRARY", "/absent/libcuda.so.1", 1);
  int count = 0;
  REQUIRE(nvrtcGetNumSupportedArchs(&count) == NVRTC_SUCCESS);
  REQUIRE(count > 0);
  std::vector<int> architectures(count);
  REQUIRE(nvrtcGetSupportedArchs(architectures.data()) == NVRTC_SUCCESS);

  for (const int cc : architectures) {
    Build build;
    const cccl_status_t status = compile(&build, cc / 10, cc % 10);
    CAPTURE(cc, cccl_get_error());
    REQUIRE(status == CCCL_SUCCESS);
    CHECK(build.cc == cc);
    CHECK(build.payload_kind == CCCL_PAYLOAD_CUBIN);
    const std::string_view payload(static_cast<const char*>(build.payload), build.payload_size);
    CHECK(payload.starts_with("\177ELF"));
    CHECK(cleanup(&build) == CCCL_SUCCESS);
  }
}

void check_sort(const cccl_op_t& order) {
  check_each_architecture(
      [&](auto* build, int major, int minor) {
        return cccl_device_merge_sort_compile(build, data, data, data, data, order, major, minor,
                                              nullptr, nullptr, nullptr, nullptr, nullptr);
      },
      cccl_device_merge_sort_cleanup);
}

}  // namespace

TEST_CASE("reduce compiles for every architecture") {
  const int32_t zero = 0;
  check_each_architecture(
      [&](auto* build, int major, int minor) {
        return cccl_device_reduce_compile(build, data, data, cccl_make_builtin_op(CCCL_PLUS),
                                          cccl_make_value(&zero, type), CCCL_RUN_TO_RUN, major,
                                          minor, nullptr, nullptr, nullptr, nullptr, nullptr);
      },
      cccl_device_reduce_cleanup);
}

TEST_CASE("scan compiles for every architecture") {
  check_each_architecture(
      [](auto* build, int major, int minor) {
        return cccl_device_scan_compile(build, data, data, cccl_make_builtin_op(CCCL_PLUS), type,
                                        false, CCCL_VALUE_INIT, major, minor, nullptr, nullptr,
                                        nullptr, nullptr, nullptr);
      },
      cccl_device_scan_cleanup);
}

TEST_CASE("a built-in sort compiles for every architecture") {
  check_sort(cccl_make_builtin_op(CCCL_LESS));
}

TEST_CASE("a sort whose comparator can throw compiles for every architecture") {
  check_sort(cccl_make_source_op("before", R"(
    #include <stdexcept>
    extern "C" __device__ void before(const int* a, const int* b, bool* result) {
      if (*a < 0) throw std::invalid_argument("negative key");
      *result = *a < *b;
    })"));
}

// They are made of the same templates as the kernels above, and take longer.
TEST_CASE("segments, radix sort, histogram and search compile for the oldest architecture") {
  using namespace cccl_test;
  setenv("CCCL_C_DRIVER_LIBRARY", "/absent/libcuda.so.1", 1);
  for (const Algorithm algorithm : every_build()) {
    if (algorithm < Algorithm::segmented_reduce) continue;
    INFO(builder_of(algorithm));
    Call call = Sample(Target::cpu, algorithm).call;
    call.cc_major = 7;
    call.cc_minor = 5;
    use_source(call, "assert(*a >= 0);");
    Build build(algorithm);
    CHECK_NOTHROW(must(try_compile(&build.result, call)));
    CHECK(build.result.reduce.payload_kind == CCCL_PAYLOAD_CUBIN);
  }
}

// Hidden, since it is meant for other versions of NVRTC: see python/tests/test_cuda_versions.py.
TEST_CASE("every family of kernels compiles", "[.families]") {
  using namespace cccl_test;
  setenv("CCCL_C_DRIVER_LIBRARY", "/absent/libcuda.so.1", 1);
  const auto check_compiles = [](Call call) {
    INFO(builder_of(call.algorithm));
    call.cc_major = 9;
    Build build(call.algorithm);
    CHECK_NOTHROW(must(try_compile(&build.result, call)));
    CHECK(build.result.reduce.payload_kind == CCCL_PAYLOAD_CUBIN);
  };
  for (const Algorithm algorithm : every_build()) {
    Call call = Sample(Target::cpu, algorithm).call;
    use_source(call, "assert(*a >= 0);");
    check_compiles(call);
  }
  // Wide elements have kernels of their own.
  Call map = Sample(Target::cpu, Algorithm::unary_transform).call;
  map.in = map.out = cccl_make_pointer(nullptr, record(28, 4));
  map.op = cccl_make_source_op("copy", R"(
    struct Row { int cells[7]; };
    void copy(const Row* a, Row* r) { assert(a->cells[1] >= 0); *r = *a; })");
  check_compiles(map);
  const cccl_type_info wide = record(256, 8);
  for (const Algorithm algorithm :
       {Algorithm::reduce, Algorithm::inclusive_scan, Algorithm::segmented_reduce,
        Algorithm::segmented_inclusive_scan}) {
    Call call = Sample(Target::cpu, algorithm).call;
    const std::array<int64_t, 32> zeros{};
    call.in = call.out = cccl_make_pointer(nullptr, wide);
    call.init = cccl_make_value(zeros.data(), wide);
    call.op = cccl_make_source_op("add", R"(
      struct Row { long cells[32]; };
      void add(const Row* a, const Row* b, Row* r) {
        for (int i = 0; i < 32; ++i) r->cells[i] = a->cells[i] + b->cells[i];
      })");
    check_compiles(call);
  }
}
