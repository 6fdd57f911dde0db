// Blobs that released versions wrote. Every later release must open and run them, so the files
// under stored/ are never rewritten.
#include <filesystem>
#include <fstream>

#include "builds/blob.hpp"
#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

constexpr int kStoredMajor = 9;
constexpr const char* kGuard = R"(if (*a < 0 || *b < 0) throw std::range_error("in debt");)";

enum class Form { builtin, source, throwing, unlinked };

struct Stored {
  const char* name;
  Target target;
  Algorithm algorithm;
  Form form;

  [[nodiscard]] std::string path() const {
    return source_path(std::string("test/builds/stored/v1/") + name + ".bin");
  }
};

// Between them, these launch every kernel and call every CPU step.
constexpr auto kStored = std::to_array<Stored>({
    {"sm90_reduce", Target::gpu, Algorithm::reduce, Form::builtin},
    {"sm90_scan_throwing", Target::gpu, Algorithm::exclusive_scan, Form::throwing},
    {"sm90_sort_builtin", Target::gpu, Algorithm::merge_sort, Form::builtin},
    {"sm90_sort_source", Target::gpu, Algorithm::merge_sort, Form::source},
    {"sm90_reduce_unlinked", Target::gpu, Algorithm::reduce, Form::unlinked},
    {"cpu_reduce", Target::cpu, Algorithm::reduce, Form::builtin},
    {"x86_64_scan_throwing", Target::cpu, Algorithm::exclusive_scan, Form::throwing},
    {"x86_64_sort_source", Target::cpu, Algorithm::merge_sort, Form::source},
});

void open(const Stored& stored, Build& build) {
  const std::string blob = read_file(stored.path());
  REQUIRE(cccl_serialization_validate_blob(blob.data(), blob.size()) == CCCL_SUCCESS);
  must(try_open(build, stored.algorithm, blob));
  if (stored.form != Form::unlinked) return;
  const std::string code = compile_to_ltoir(sample_source(stored.algorithm));
  const void* bytes = code.data();
  const size_t size = code.size();
  must(try_link(&build.result, stored.algorithm, &bytes, &size, 1));
}

}  // namespace

TEST_CASE("version 1 blobs open", "[serialization]") {
  for (const Stored& stored : kStored) {
    CAPTURE(stored.name);
    Build build(stored.algorithm);
    open(stored, build);
    CHECK(build.result.scan.cc ==
          (stored.target == Target::gpu ? 10 * kStoredMajor : CCCL_CC_HOST));
  }
}

TARGET_TEST("version 1 blobs run, and their throws keep their messages", "[serialization]") {
  for (const Stored& stored : kStored) {
    if (stored.target != target) continue;
    CAPTURE(stored.name);
    Build build(stored.algorithm);
    open(stored, build);
    const cccl_status_t loaded = try_load(&build.result, stored.algorithm);
    if (loaded == CCCL_ERROR_UNSUPPORTED) SKIP(cccl_get_error());
    must(loaded);
    for (const size_t n : {1000, 100'003, target == Target::gpu ? 6'000'011 : 300'007}) {
      Sample sample(target, stored.algorithm, n);
      sample.call.op = {};
      CHECK_NOTHROW(sample.run_and_verify(build));
      if (stored.form != Form::throwing) continue;
      sample.set(n / 2, -1);
      const Buffer storage(target, build.storage_bytes(sample.call));
      CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
                 Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"add.cu:2", "in debt"}));
    }
  }
}

// Run by name when a release adds a format or a protocol, after adding its rows above.
TEST_CASE("write missing samples", "[.]") {
  for (const Stored& stored : kStored) {
    if (std::filesystem::exists(stored.path())) continue;
    Sample sample(Target::cpu, stored.algorithm);
    if (stored.target == Target::gpu) sample.call.cc_major = kStoredMajor;
    if (stored.form == Form::unlinked) {
      sample.call.op = cccl_make_ltoir_op(sample_name(stored.algorithm), nullptr, 0);
    } else if (stored.form != Form::builtin) {
      sample.call.op = sample_op(stored.algorithm, stored.form == Form::throwing ? kGuard : "");
    }
    CHECK(std::ofstream(stored.path(), std::ios::binary) << blob_of(sample.call));
  }
}
