// Builds whose functions arrive later, as LTO-IR.
#include "builds/blob.hpp"
#include "builds/cache.hpp"
#include "support/code.hpp"
#include "support/outcome.hpp"

using namespace cccl_test;

namespace {

cccl_status_t link_with(Build& build, Algorithm algorithm, const std::vector<std::string>& ltoirs) {
  std::vector<const void*> blobs;
  std::vector<size_t> sizes;
  for (const std::string& ltoir : ltoirs) {
    blobs.push_back(ltoir.data());
    sizes.push_back(ltoir.size());
  }
  return try_link(&build.result, algorithm, blobs.data(), sizes.data(), blobs.size());
}

void compile_without_code(Build& build, Call& call) {
  call.op = cccl_make_ltoir_op(sample_name(call.algorithm), nullptr, 0);
  must(try_compile(&build.result, call));
  REQUIRE(build.result.reduce.payload_kind == CCCL_PAYLOAD_LTOIR);
}

}  // namespace

TEST_CASE("a failed link leaves the build ready for the right one", "[link]") {
  const Algorithm algorithm =
      GENERATE(Algorithm::reduce, Algorithm::inclusive_scan, Algorithm::merge_sort);
  const std::string name = sample_name(algorithm);
  Sample sample(Target::cpu, algorithm);
  sample.call.cc_major = kGpuMajor;
  Build build(algorithm);
  compile_without_code(build, sample.call);
  CHECK_THAT(attempt([&] { return try_load(&build.result, algorithm); }),
             Fails(CCCL_ERROR_INVALID_BUILD).saying({family_of(algorithm) + "_link_ltoir"}));

  const std::string before = serialize(build, algorithm);
  const std::string right = compile_to_ltoir(sample_source(algorithm));
  const auto link = [&](const std::vector<std::string>& ltoirs) {
    return attempt([&] { return link_with(build, algorithm, ltoirs); });
  };
  const std::string start = "extern \"C\" __device__ ";
  CHECK_THAT(link({compile_to_ltoir(start + "void other(int*, int*, int*) {}")}),
             Fails(CCCL_ERROR_LINK).saying({name}));
  CHECK_THAT(link({compile_to_ltoir(start + "int " + name + "(int a, int b) { return a + b; }")}),
             Fails(CCCL_ERROR_LINK).saying({name}));
  CHECK_THAT(link({right, compile_to_ltoir(sample_source(algorithm, "*result = 1; return;"))}),
             Fails(CCCL_ERROR_LINK).saying({name}));
  CHECK_THAT(link({right.substr(0, right.size() / 2)}), Fails(CCCL_ERROR_LINK));
  CHECK_THAT(link({sample_source(algorithm)}), Fails(CCCL_ERROR_LINK).saying({"source"}));
  CHECK_THAT(link({}), Fails(CCCL_ERROR_INVALID_ARGUMENT));
  CHECK((serialize(build, algorithm) == before));

  must(link_with(build, algorithm, {right}));
  CHECK(build.result.reduce.payload_kind == CCCL_PAYLOAD_CUBIN);
  CHECK(std::string_view(static_cast<char*>(build.result.reduce.payload), 4) == "\177ELF");
  CHECK_THAT(link({right}), Fails(CCCL_ERROR_INVALID_ARGUMENT).saying({"already linked"}));
}

TEST_CASE("an unlinked build can be shipped, and links to the same code", "[link]") {
  const Setting uncached("CCCL_C_CACHE", "off");
  Sample sample(Target::cpu, Algorithm::reduce);
  sample.call.cc_major = kGpuMajor;
  Build here(Algorithm::reduce);
  compile_without_code(here, sample.call);
  Build there(Algorithm::reduce);
  must(try_open(there, Algorithm::reduce, serialize(here, Algorithm::reduce)));
  CHECK(there.result.reduce.payload_kind == CCCL_PAYLOAD_LTOIR);

  const std::string ltoir = compile_to_ltoir(sample_source(Algorithm::reduce));
  must(link_with(here, Algorithm::reduce, {ltoir}));
  must(link_with(there, Algorithm::reduce, {ltoir}));
  CHECK((serialize(here, Algorithm::reduce) == serialize(there, Algorithm::reduce)));
}

GPU_TEST("a linked build runs, and reports an assert in its LTO-IR", "[link]") {
  const Deadline deadline;
  for (const Algorithm algorithm : kFamilies) {
    Sample sample(target, algorithm, 100'003);
    Build made(algorithm);
    compile_without_code(made, sample.call);
    must(link_with(
        made, algorithm,
        {compile_to_ltoir("extern \"C\" __device__ bool is_fine(int);" +
                          sample_source(algorithm, "assert(is_fine(*a) && is_fine(*b));")),
         compile_to_ltoir("extern \"C\" __device__ bool is_fine(int x) { return x >= 0; }")}));
    must(try_load(&made.result, algorithm));
    sample.run_and_verify(made);

    Build shipped(algorithm);
    must(try_open(shipped, algorithm, serialize(made, algorithm)));
    must(try_load(&shipped.result, algorithm));
    sample.set(70'000, -1'000'000'000);
    const Buffer storage(target, shipped.storage_bytes(sample.call));
    CHECK_THAT(attempt([&] { return shipped.start(sample.call, storage); }),
               Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"ltoir.cu:2", "is_fine"}));
    sample.set(70'000, 1);
    sample.run_and_verify(shipped);
  }
}
