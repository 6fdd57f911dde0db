// Builds that are stored, shipped and opened again.
#include <algorithm>
#include <fstream>

#include "builds/blob.hpp"
#include "builds/cache.hpp"
#include "builds/reseal.hpp"
#include "support/code.hpp"
#include "support/outcome.hpp"

using namespace cccl_test;

namespace {

constexpr const char* kGuard =
    "if (*a < 0 || *b < 0) throw cccl::error(\"{} is in debt\", *a < 0 ? *a : *b);";
const std::vector<std::string> kNoCompilers{"CCCL_C_NVRTC_LIBRARY=/nonexistent",
                                            "CCCL_C_NVJITLINK_LIBRARY=/nonexistent",
                                            "CCCL_C_CXX=/nonexistent", "CCCL_C_CACHE=off"};

std::string gpu_blob(Algorithm algorithm, int cc_major = kGpuMajor) {
  Sample sample(Target::cpu, algorithm);
  sample.call.cc_major = cc_major;
  use_source(sample.call);
  return blob_of(sample.call);
}

cccl_status_t validate(std::string_view blob) {
  return cccl_serialization_validate_blob(blob.data(), blob.size());
}

}  // namespace

TARGET_TEST("a serialized build opens unloaded, and then runs", "[serialization]") {
  const bool is_builtin = GENERATE(true, false);
  for (const Algorithm algorithm : every_algorithm()) {
    CAPTURE(is_builtin, run_function(algorithm));
    Sample sample(target, algorithm, 100'003);
    if (!is_builtin) use_source(sample.call);
    const std::string blob = serialize(Build(sample.call), algorithm);
    must(validate(blob));

    Build build(algorithm);
    // Unaligned, and gone before the build is used.
    must(try_open(build, algorithm, std::string_view('x' + blob).substr(1)));
    size_t bytes = 0;
    CHECK_THAT(attempt([&] { return try_run(build.result, sample.call, nullptr, &bytes); }),
               Fails(CCCL_ERROR_INVALID_BUILD).saying({family_of(algorithm) + "_load"}));
    must(try_load(&build.result, algorithm));
    sample.run_and_verify(build);
    sample.call.op = sample.call.second_op = {};
    sample.run_and_verify(build);
    CHECK((serialize(build, algorithm) == blob));

    if (operator_arguments(algorithm).empty()) continue;
    sample.call.op = cccl_make_builtin_op(
        sample_kind(operator_arguments(algorithm)[0].role) == CCCL_LESS ? CCCL_GREATER
                                                                        : CCCL_MAXIMUM);
    CHECK_THAT(attempt([&] { return try_run(build.result, sample.call, nullptr, &bytes); }),
               Fails(CCCL_ERROR_TYPE_MISMATCH).naming(operator_arguments(algorithm)[0].name));
  }
}

TARGET_TEST("a blob made with no driver runs and throws with no compiler", "[serialization]") {
  const TempFolder folder;
  const auto file_of = [](Algorithm algorithm) {
    return fill_in("$0/$1", {std::getenv("BLOBS"), builder_of(algorithm)});
  };
  const int cc = is_child() ? 0 : Build(Sample(target, Algorithm::reduce).call).result.reduce.cc;

  in_child("maker",
           {"BLOBS=" + folder.path(), fill_in("CC_OF_GPU=$0", {cc}),
            "CCCL_C_DRIVER_LIBRARY=/nonexistent"},
           [&] {
             const int wanted = std::stoi(std::getenv("CC_OF_GPU"));
             for (const Algorithm algorithm : affordable(target, builds_with_operators())) {
               Sample sample(Target::cpu, algorithm);
               sample.call.op = sample_op(algorithm, kGuard);
               if (target == Target::gpu) {
                 sample.call.cc_major = wanted / 10;
                 sample.call.cc_minor = wanted % 10;
               }
               std::ofstream(file_of(algorithm), std::ios::binary) << blob_of(sample.call);
             }
           });

  std::vector<std::string> settings = kNoCompilers;
  settings.push_back("BLOBS=" + folder.path());
  in_child("user", settings, [&] {
    for (const Algorithm algorithm : affordable(target, builds_with_operators())) {
      Sample sample(target, algorithm, 50'000);
      sample.call.op = sample.call.second_op = {};
      Build build(algorithm);
      must(try_open(build, algorithm, read_file(file_of(algorithm))));
      must(try_load(&build.result, algorithm));
      sample.set(30'000, -1'000'000'000);
      const Buffer storage(target, build.storage_bytes(sample.call));
      CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
                 Fails(CCCL_ERROR_OPERATOR_FAILED)
                     .naming(operator_arguments(algorithm)[0].name)
                     .saying({sample_name(algorithm) + std::string(".cu:2"), " is in debt"}));
      sample.set(30'000, 1);
      sample.run_and_verify(build);
    }
    CHECK_FALSE(contains(read_file("/proc/self/maps"), "libnvrtc"));
  });
}

TEST_CASE("a blob keeps what the build result shows, and not the source", "[serialization]") {
  Sample sample(Target::cpu, Algorithm::reduce);
  sample.call.cc_major = EACH_COMPILER;
  sample.call.determinism = CCCL_GPU_TO_GPU;
  sample.call.op = sample_op(Algorithm::reduce, "// a trade secret");
  const std::string blob = blob_of(sample.call);
  CHECK_FALSE(contains(blob, "trade secret"));

  Build build(Algorithm::reduce);
  must(try_open(build, Algorithm::reduce, blob));
  const cccl_device_reduce_build_result_t& shown = build.result.reduce;
  const bool on_host = sample.call.cc_major == CCCL_CC_HOST;
  CHECK(shown.cc == (on_host ? CCCL_CC_HOST : 10 * kGpuMajor));
  CHECK(shown.determinism == CCCL_GPU_TO_GPU);
  CHECK(shown.payload_kind == (on_host ? CCCL_PAYLOAD_HOST_LIBRARY : CCCL_PAYLOAD_CUBIN));
  CHECK((std::string(static_cast<char*>(shown.payload), shown.payload_size) ==
         payload_of(sample.call)));
}

TEST_CASE("truncations and flipped bits are refused", "[serialization]") {
  const Sample builtin(Target::cpu, Algorithm::reduce);
  Build build(builtin.call);
  for (const std::string& whole : {blob_of(builtin.call), gpu_blob(Algorithm::reduce)}) {
    size_t accepted = 0;
    const auto offer = [&](std::string_view blob) {
      // A copy of the exact size lets a sanitizer see any read past the end.
      const std::vector<char> exact(blob.begin(), blob.end());
      accepted += validate({exact.data(), exact.size()}) != CCCL_ERROR_INVALID_DATA;
      accepted += try_open(build, Algorithm::reduce, blob) != CCCL_ERROR_INVALID_DATA;
    };
    std::string flipped = whole;
    // Every bit of the fields at both ends, and a sample of the machine code between them.
    const auto is_field = [&](size_t at) { return at < 600 || at + 200 > whole.size(); };
    for (size_t at = 0; at < whole.size(); at += is_field(at) ? 1 : 101) {
      if (at != 0) offer(std::string_view(whole).substr(0, at));
      for (size_t bit = is_field(at) ? 0 : 7; bit < 8; ++bit) {
        flipped[at] = static_cast<char>(whole[at] ^ 1 << (at + bit) % 8);
        offer(flipped);
      }
      flipped[at] = whole[at];
    }
    CHECK(accepted == 0);
  }
  builtin.run_and_verify(build);
}

TEST_CASE("a refused blob is told what it is", "[serialization]") {
  const std::string whole = gpu_blob(Algorithm::reduce);
  const auto refusal_of = [](const std::string& blob) {
    return attempt([&] { return validate(blob); });
  };
  const Fails invalid = Fails(CCCL_ERROR_INVALID_DATA).naming("buffer");
  CHECK_THAT(refusal_of(whole.substr(0, 100)),
             invalid.saying({"truncated", "100", std::to_string(whole.size())}));
  CHECK_THAT(refusal_of(whole + '\n'), invalid.saying({"too long"}));
  CHECK_THAT(refusal_of("\177ELF" + whole), invalid.saying({"not a build"}));
  std::string edited = whole;
  edited[whole.size() / 2] ^= 1;
  CHECK_THAT(refusal_of(edited), invalid.saying({"checksum"}));
  CHECK(validate(edited) == CCCL_ERROR_INVALID_DATA);
  CHECK(std::string(cccl_serialization_last_error()) == cccl_get_error());

  for (const size_t version_at : {kFormatAt, kProtocolAt}) {
    edited = whole;
    edited[version_at] = 99;
    reseal(edited);
    CHECK_THAT(refusal_of(edited), Fails(CCCL_ERROR_UNSUPPORTED).saying({"99", "later release"}));
  }
}

TEST_CASE("another algorithm's blob is named as such", "[serialization]") {
  for (const Algorithm stored : every_build()) {
    // Built-ins for the CPU need no compiler.
    const std::string blob = std::ranges::count(kFamilies, stored) != 0
                                 ? gpu_blob(stored, 8)
                                 : blob_of(Sample(Target::cpu, stored).call);
    CHECK(validate(blob) == CCCL_SUCCESS);  // whatever GPU is here
    for (const Algorithm wanted : every_family()) {
      if (family_of(wanted) == family_of(stored)) continue;
      Build build(wanted);
      CHECK_THAT(attempt([&] { return try_open(build, wanted, blob); }),
                 Fails(CCCL_ERROR_INVALID_DATA).saying({family_of(stored) + "_deserialize"}));
      CHECK(is_zeroed(build.result, wanted));
    }
  }
}

GPU_TEST("another GPU's blob opens, and loading it names both", "[serialization]") {
  const Sample sample(target, Algorithm::reduce);
  const int cc = Build(sample.call).result.reduce.cc;
  const int other = cc / 10 == 8 ? 9 : 8;
  Build build(Algorithm::reduce);
  must(try_open(build, Algorithm::reduce, gpu_blob(Algorithm::reduce, other)));
  CHECK_THAT(attempt([&] { return try_load(&build.result, Algorithm::reduce); }),
             Fails(CCCL_ERROR_UNSUPPORTED)
                 .saying({fill_in("$0.0", {other}), fill_in("$0.$1", {cc / 10, cc % 10})}));
  sample.run_and_verify(Build(sample.call));
}

TEST_CASE("with no driver, a GPU's blob opens but does not load", "[serialization]") {
  in_child("no driver", {"CCCL_C_DRIVER_LIBRARY=/nonexistent"}, [] {
    const std::string blob = gpu_blob(Algorithm::reduce);
    Build build(Algorithm::reduce);
    must(try_open(build, Algorithm::reduce, blob));
    CHECK_THAT(attempt([&] { return try_load(&build.result, Algorithm::reduce); }),
               Fails(CCCL_ERROR_NO_DEVICE));
    CHECK((serialize(build, Algorithm::reduce) == blob));
  });
}
