// Builds whose functions arrive later, as LTO-IR.
#include <catch2/generators/catch_generators_range.hpp>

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
  use_names_alone(call);
  must(try_compile(&build.result, call));
  REQUIRE(build.result.reduce.payload_kind == CCCL_PAYLOAD_LTOIR);
}

}  // namespace

TEST_CASE("a failed link leaves the build ready for the right one", "[link]") {
  const Algorithm algorithm =
      GENERATE(from_range(affordable(Target::cpu, builds_that_link_late())));
  const std::string name = sample_name(algorithm);
  Sample sample(Target::cpu, algorithm);
  sample.call.cc_major = kGpuMajor;
  Build build(algorithm);
  compile_without_code(build, sample.call);
  CHECK_THAT(attempt([&] { return try_load(&build.result, algorithm); }),
             Fails(CCCL_ERROR_INVALID_BUILD).saying({family_of(algorithm) + "_link_ltoir"}));

  const std::string before = serialize(build, algorithm);
  const std::vector<std::string> all = sample_ltoirs(algorithm);
  const std::string& right = all.front();
  // The other operators' code is always right.
  const auto link = [&](std::vector<std::string> ltoirs) {
    if (!ltoirs.empty()) ltoirs.insert(ltoirs.end(), all.begin() + 1, all.end());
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
  CHECK_THAT(link({sample_source(algorithm)}),
             Fails(CCCL_ERROR_LINK).saying({"source", "only LTO-IR"}));
  CHECK_THAT(link({}), Fails(CCCL_ERROR_INVALID_ARGUMENT));
  CHECK((serialize(build, algorithm) == before));

  must(link_with(build, algorithm, all));
  CHECK(build.result.reduce.payload_kind == CCCL_PAYLOAD_CUBIN);
  CHECK(std::string_view(static_cast<char*>(build.result.reduce.payload), 4) == "\177ELF");
  CHECK_THAT(link({right}), Fails(CCCL_ERROR_INVALID_ARGUMENT).saying({"already linked"}));
}

TEST_CASE("a partition links both predicates late or neither", "[link]") {
  for (const OperatorArgument& argument : operator_arguments(Algorithm::three_way_partition)) {
    for (const Code code : {Code::source, Code::ltoir}) {
      Call call = Sample(Target::cpu, Algorithm::three_way_partition).call;
      call.cc_major = kGpuMajor;
      use_names_alone(call);
      call.*argument.member =
          make_op(code, sample_name(argument.role), sample_source(argument.role));
      Build build(call.algorithm);
      CHECK_THAT(attempt([&] { return try_compile(&build.result, call); }),
                 Fails(CCCL_ERROR_INVALID_ARGUMENT).saying({"_part_op"}));
      CHECK(is_zeroed(build.result, call.algorithm));
    }
  }
}

TEST_CASE("an unlinked build can be shipped, and links to the same code", "[link]") {
  const Setting uncached("CCCL_C_CACHE", "off");
  const Algorithm algorithm =
      GENERATE(Algorithm::reduce, Algorithm::for_each, Algorithm::reduce_by_key);
  Sample sample(Target::cpu, algorithm);
  sample.call.cc_major = kGpuMajor;
  Build here(algorithm);
  compile_without_code(here, sample.call);
  Build there(algorithm);
  must(try_open(there, algorithm, serialize(here, algorithm)));
  CHECK(there.result.reduce.payload_kind == CCCL_PAYLOAD_LTOIR);

  const std::vector<std::string> ltoirs = sample_ltoirs(algorithm);
  must(link_with(here, algorithm, ltoirs));
  must(link_with(there, algorithm, ltoirs));
  CHECK((serialize(here, algorithm) == serialize(there, algorithm)));
}

GPU_TEST("a linked build runs, and reports an assert in its LTO-IR", "[link]") {
  const Deadline deadline;
  for (const Algorithm algorithm : builds_that_link_late()) {
    Sample sample(target, algorithm, 100'003);
    Build made(algorithm);
    compile_without_code(made, sample.call);
    std::vector<std::string> ltoirs = sample_ltoirs(algorithm);
    ltoirs[0] = compile_to_ltoir("extern \"C\" __device__ bool is_fine(int);" +
                                 sample_source(algorithm, "assert(is_fine(*a) && is_fine(*b));"));
    ltoirs.push_back(
        compile_to_ltoir("extern \"C\" __device__ bool is_fine(int x) { return x >= 0; }"));
    must(link_with(made, algorithm, ltoirs));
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
