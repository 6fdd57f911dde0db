// Build results in the wrong state, and the arguments of the remaining exports.
#include <cuda_runtime_api.h>

#include "errors/trial.hpp"

using namespace cccl_test;

namespace {

Fails invalid_build(const std::vector<std::string>& parts) {
  return Fails(CCCL_ERROR_INVALID_BUILD).naming("build").saying(parts);
}

// Every function that takes an existing build by address, but for cleanup.
void check_users_refuse(BuildResult* result, Algorithm algorithm, const Fails& expected) {
  const std::string family = family_of(algorithm);
  const void* blob = "blob";
  void* buffer = nullptr;
  size_t size = 4;
  CHECK_THAT(attempt([&] { return try_load(result, algorithm); }), expected.in(family + "_load"));
  CHECK_THAT(attempt([&] { return try_link(result, algorithm, &blob, &size, 1); }),
             expected.in(family + "_link_ltoir"));
  CHECK_THAT(attempt([&] { return try_serialize(result, algorithm, &buffer, &size); }),
             expected.in(family + "_serialize"));
  CHECK(buffer == nullptr);
}

void check_unusable(const Sample& sample, const Build& good, BuildResult bad,
                    const Fails& expected) {
  check_mistakes(sample, good, {{"a bad build", [&](Run& run) { run.build = bad; }, expected}});
  check_users_refuse(&bad, sample.call.algorithm, expected);
}

}  // namespace

TARGET_TEST("A NULL build pointer is refused everywhere", "[lifecycle]") {
  const Fails expected = invalid("build", {"NULL"});
  for (const Algorithm algorithm : every_build()) {
    const Sample sample(target, algorithm);
    const std::string family = family_of(algorithm);
    const std::string builder = builder_of(algorithm);
    Call configured = sample.call;
    configured.config = portable_config();
    CHECK_THAT(attempt([&] { return try_build(nullptr, sample.call); }),
               expected.in(builder + "_build"));
    CHECK_THAT(attempt([&] { return try_build(nullptr, configured); }),
               expected.in(builder + "_build_ex"));
    CHECK_THAT(attempt([&] { return try_compile(nullptr, sample.call); }),
               expected.in(builder + "_compile"));
    CHECK_THAT(attempt([&] { return try_cleanup(nullptr, algorithm); }),
               expected.in(family + "_cleanup"));
    CHECK_THAT(attempt([&] { return try_deserialize(nullptr, algorithm, "blob", 4); }),
               expected.in(family + "_deserialize"));
    check_users_refuse(nullptr, algorithm, expected);
  }
}

TARGET_TEST("An unusable build is refused with what is wrong with it", "[lifecycle]") {
  for (const Algorithm algorithm : every_build()) {
    const Sample sample(target, algorithm);
    const Build good(sample.call);
    check_unusable(sample, good, {}, invalid_build({"zeroed"}));

    BuildResult garbage;
    std::memset(&garbage, 0x5A, sizeof garbage);
    check_unusable(sample, good, garbage, invalid_build({"uninitialised"}));
    CHECK_THAT(attempt([&] { return try_cleanup(&garbage, algorithm); }), invalid_build({}));

    // A later build must not revive the copy.
    const BuildResult stale = Build(sample.call).result;
    const Build later(sample.call);
    check_unusable(sample, good, stale, invalid_build({"cleaned up"}));

    const Algorithm other =
        algorithm == Algorithm::reduce ? Algorithm::merge_sort : Algorithm::reduce;
    const Sample other_sample(target, other);
    Build foreign(other_sample.call);
    BuildResult cast = good.result;
    handle_of(cast, algorithm) = handle_of(foreign.result, other);
    check_unusable(sample, good, cast, invalid_build({family_of(other)}));
    CHECK_THAT(attempt([&] { return try_cleanup(&cast, algorithm); }), invalid_build({}));
    CHECK_NOTHROW(other_sample.run_and_verify(foreign));
  }
}

TARGET_TEST("A compiled build runs only once it is loaded", "[lifecycle]") {
  for (const Algorithm algorithm : every_build()) {
    const Sample sample(target, algorithm);
    Build compiled(algorithm);
    must(try_compile(&compiled.result, sample.call));
    check_mistakes(sample, Build(sample.call),
                   {{"not loaded", [&](Run& run) { run.build = compiled.result; },
                     invalid_build({"not loaded", family_of(algorithm) + "_load"})}});
    must(try_load(&compiled.result, algorithm));
    must(try_load(&compiled.result, algorithm));
    CHECK_NOTHROW(sample.run_and_verify(compiled));
  }
}

TEST_CASE("A build that lacks its code says how to finish it", "[lifecycle][cpu]") {
  for (const Algorithm algorithm : affordable(Target::cpu, builds_that_link_late())) {
    Call call = Sample(Target::cpu, algorithm).call;
    call.cc_major = 9;
    use_names_alone(call);
    Build build(algorithm);
    BuildResult* result = &build.result;
    CHECK_THAT(attempt([&] { return try_build(result, call); }),
               invalid(operator_arguments(algorithm)[0].name + ".code", {"_compile"}));
    must(try_compile(result, call));

    const Fails unlinked = invalid_build({"not linked", family_of(algorithm) + "_link_ltoir"});
    size_t size = 4;
    CHECK_THAT(attempt([&] { return try_load(result, algorithm); }), unlinked);
    CHECK_THAT(attempt([&] { return try_run(*result, call, nullptr, &size); }), unlinked);

    const void* blob = "blob";
    const void* no_blob = nullptr;
    const size_t no_size = 0;
    const auto link = [&](const void** blobs, const size_t* sizes, size_t count) {
      return attempt([&] { return try_link(result, algorithm, blobs, sizes, count); });
    };
    CHECK_THAT(link(nullptr, &size, 1), invalid("blobs", {"NULL"}));
    CHECK_THAT(link(&blob, nullptr, 1), invalid("sizes", {"NULL"}));
    CHECK_THAT(link(&blob, &size, 0), invalid("count", {"0"}));
    CHECK_THAT(link(&no_blob, &size, 1), invalid("blobs[0]", {"NULL"}));
    CHECK_THAT(link(&blob, &no_size, 1), invalid("blobs[0]", {"size 0"}));
    CHECK(result->scan.payload_kind == CCCL_PAYLOAD_LTOIR);
  }
}

TARGET_TEST("Cleanup works twice on one struct and not on a stale copy", "[lifecycle]") {
  for (const Algorithm algorithm : every_build()) {
    Build build(Sample(target, algorithm).call);
    BuildResult copy = build.result;
    CHECK(try_cleanup(&build.result, algorithm) == CCCL_SUCCESS);
    CHECK(is_zeroed(build.result, algorithm));
    CHECK(try_cleanup(&build.result, algorithm) == CCCL_SUCCESS);
    CHECK_THAT(attempt([&] { return try_cleanup(&copy, algorithm); }),
               invalid_build({"another copy"}).in(family_of(algorithm) + "_cleanup"));
  }
}

GPU_TEST("A build may be cleaned up while its run is in flight", "[lifecycle]") {
  const Stream stream(target);
  Sample sample(target, Algorithm::merge_sort, 1'000'003);
  sample.call.stream = stream;
  sample.call.op = sample_op(Algorithm::merge_sort, "// used by no other test");
  Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  cccl_cache_clear_memory();
  for (int i = 0; i < 20; ++i) must(build.start(sample.call, storage));
  must(try_cleanup(&build.result, Algorithm::merge_sort));
  must(cccl_synchronize(stream));
  CHECK_NOTHROW(sample.verify());
}

GPU_TEST("A build for another GPU is refused with both versions", "[lifecycle]") {
  int major = 0;
  int minor = 0;
  must_cuda(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  must_cuda(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
  for (const Algorithm algorithm : every_build()) {
    Call call = Sample(target, algorithm).call;
    call.cc_major = major == 8 ? 9 : 8;
    const Fails expected =
        Fails(CCCL_ERROR_UNSUPPORTED)
            .saying({fill_in("$0.0", {call.cc_major}), fill_in("$0.$1", {major, minor})});
    Build build(algorithm);
    CHECK_THAT(attempt([&] { return try_build(&build.result, call); }), expected);
    CHECK(is_zeroed(build.result, algorithm));
    must(try_compile(&build.result, call));
    CHECK_THAT(attempt([&] { return try_load(&build.result, algorithm); }), expected);
  }
}

TEST_CASE("The remaining exports check their arguments", "[lifecycle][cpu]") {
  for (const Algorithm algorithm : every_build()) {
    Build build(Sample(Target::cpu, algorithm).call);
    BuildResult* result = &build.result;
    void* buffer = nullptr;
    const void* blob = "blob";
    size_t size = 4;
    CHECK_THAT(attempt([&] { return try_serialize(result, algorithm, nullptr, &size); }),
               invalid("buffer", {"NULL"}));
    CHECK_THAT(attempt([&] { return try_serialize(result, algorithm, &buffer, nullptr); }),
               invalid("size", {"NULL"}));
    CHECK_THAT(attempt([&] { return try_deserialize(result, algorithm, nullptr, 100); }),
               invalid("buffer", {"NULL"}));
    CHECK_THAT(attempt([&] { return try_link(result, algorithm, &blob, &size, 1); }),
               invalid("build", {"already linked"}));
    CHECK_FALSE(is_zeroed(*result, algorithm));
  }
  uint64_t value = 0;
  const auto no_counter = static_cast<cccl_cache_counter_t>(60);
  CHECK_THAT(attempt([] { return cccl_serialization_validate_blob(nullptr, 100); }),
             invalid("buffer", {"NULL"}).in("cccl_serialization_validate_blob"));
  CHECK_THAT(attempt([&] { return cccl_cache_get_counter(no_counter, &value); }),
             invalid("counter", {"60"}));
  CHECK_THAT(attempt([] { return cccl_cache_get_counter(CCCL_CACHE_MISSES, nullptr); }),
             invalid("value", {"NULL"}));
  CHECK_THAT(attempt([] { return cccl_get_device_count(nullptr); }), invalid("count", {"NULL"}));
  CHECK_THAT(attempt([] { return cccl_environment_report(nullptr); }), invalid("text", {"NULL"}));
  cccl_serialization_buffer_free(nullptr);
  cccl_environment_report_free(nullptr);
}

TARGET_TEST("Constructors pass bad values on to the call that refuses them", "[lifecycle]") {
  // clang-format off
  check_mistakes(Sample(target, Algorithm::reduce), {
      {"no type", [](Call& c) { c.init.type = cccl_make_type(static_cast<cccl_type_enum>(77)); },
       invalid("init", {"77"})},
      {"no primitive", [](Call& c) { c.init.type = cccl_make_type(CCCL_STORAGE); },
       invalid("init", {"cccl_make_struct_type"})},
      {"no source", [](Call& c) { c.op = cccl_make_source_op("add", nullptr); },
       invalid("op.code", {"NULL"})},
      {"name and source swapped",
       [](Call& c) { c.op = cccl_make_source_op(keep(sample_source(c.algorithm)), "add"); },
       invalid("op.name", {"identifier"})},
  });
  // clang-format on
}
