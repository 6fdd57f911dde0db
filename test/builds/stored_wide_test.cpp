// Stored builds for wide elements. Those of version 1 have the kernels of narrow ones, and need
// their launch.
#include <filesystem>
#include <fstream>

#include "builds/blob.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

constexpr size_t kWords = 36;
using Wide = std::array<uint64_t, kWords>;

constexpr const char* kAdd = R"(
extern "C" __device__ void add(const uint64_t* a, const uint64_t* b, uint64_t* r) {
  for (int i = 0; i < 36; ++i) r[i] = a[i] + b[i];
})";

struct WideBlob {
  const char* name;
  Algorithm algorithm;

  [[nodiscard]] std::string path() const {
    return source_path(std::string("test/builds/stored/") + name + ".bin");
  }
};

// Between them, these have every struct of arguments and every tuning.
constexpr auto kWideBlobs = std::to_array<WideBlob>({
    {"v1/sm90_reduce_wide", Algorithm::reduce},
    {"v1/sm90_scan_wide", Algorithm::exclusive_scan},
    {"v3/sm90_scan_wide", Algorithm::exclusive_scan},
    {"v3/sm90_segmented_reduce_wide", Algorithm::segmented_reduce_bounded},
    {"v3/sm90_binary_transform_wide", Algorithm::binary_transform},
});

constexpr Wide kZeros{};

Call wide_call(Target target, Algorithm algorithm) {
  const cccl_type_info element = record(sizeof(Wide), alignof(Wide));
  Call call(target, algorithm);
  call.in = call.in_items = call.out = cccl_make_pointer(nullptr, element);
  call.starts = call.ends = cccl_make_pointer(nullptr, type(CCCL_INT64));
  call.op = cccl_make_source_op("add", kAdd);
  call.init = cccl_make_value(kZeros.data(), element);
  return call;
}

}  // namespace

GPU_TEST("stored builds for wide elements run", "[serialization]") {
  constexpr uint64_t kItems = 100'003;
  std::vector<Wide> values(kItems);
  for (uint64_t i = 0; i < kItems; ++i) values[i].fill(i);
  const Buffer in(target, bytes_of(values));
  const Buffer offsets(target, bytes_of(std::vector<int64_t>{0, kItems}));
  for (const WideBlob& stored : kWideBlobs) {
    CAPTURE(stored.name);
    Build build(stored.algorithm);
    must(try_open(build, stored.algorithm, read_file(stored.path())));
    const cccl_status_t loaded = try_load(&build.result, stored.algorithm);
    if (loaded == CCCL_ERROR_UNSUPPORTED) SKIP(cccl_get_error());
    must(loaded);

    std::vector<Wide> expected(is_reduce(stored.algorithm) ? 1 : kItems);
    for (uint64_t i = 0; i < expected.size(); ++i) {
      const uint64_t terms = is_reduce(stored.algorithm) ? kItems : i;
      expected[i].fill(stored.algorithm == Algorithm::binary_transform ? 2 * i
                                                                       : terms * (terms - 1) / 2);
    }
    const Buffer out(target, expected.size() * sizeof(Wide));
    Call call = wide_call(target, stored.algorithm);
    call.in.state = call.in_items.state = in.data();
    call.out.state = out.data();
    call.starts.state = offsets.data();
    call.ends.state = offsets.data() + sizeof(int64_t);
    call.op = {};
    call.n = kItems;
    call.count = 1;
    build.run(call);
    CHECK((out.read_as<Wide>() == expected));
  }
}

TEST_CASE("write missing wide samples", "[.]") {
  for (const WideBlob& stored : kWideBlobs) {
    if (std::filesystem::exists(stored.path())) continue;
    Call call = wide_call(Target::cpu, stored.algorithm);
    call.cc_major = 9;
    CHECK(std::ofstream(stored.path(), std::ios::binary) << blob_of(call));
  }
}
