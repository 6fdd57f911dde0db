// cccl_stream_run: storage and results around a run.
#include <cstring>

#include "support/outcome.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

// A Sample whose count, if it has one, is the result.
struct ManagedSample {
  ManagedSample(Target target, Algorithm algorithm)
      : sample(target, algorithm),
        build(sample.call),
        options{.device = target == Target::gpu ? 0 : CCCL_DEVICE_HOST,
                .run = call,
                .user_data = this,
                .needs_storage = description_of(algorithm).run.takes_storage,
                .result = &count,
                .result_bytes = sizeof count} {}

  static cccl_status_t call(void* self, void* storage, size_t* bytes, void* result) {
    auto& job = *static_cast<ManagedSample*>(self);
    Call call = job.sample.call;
    for (const IteratorArgument& argument : iterator_arguments(call.algorithm)) {
      if (argument.use == Use::counts) (call.*argument.member).state = result;
    }
    return try_run(job.build.result, call, storage, bytes);
  }

  Outcome run() {
    return attempt([&] { return cccl_stream_run(&options); });
  }

  Sample sample;
  Build build;
  int64_t count = 0;
  cccl_stream_run_t options;
};

}  // namespace

TARGET_TEST("A count reaches the host, also when the output is too short", "[stream]") {
  ManagedSample job(target, Algorithm::select_if);
  const auto kept = static_cast<int64_t>(job.sample.expected()[1].size());
  must(cccl_stream_run(&job.options));
  CHECK(job.count == kept);

  job.count = 0;
  job.sample.call.out.state = nullptr;
  CHECK_THAT(job.run(), Fails(CCCL_ERROR_INVALID_ARGUMENT).saying({"d_out has room for 0"}));
  CHECK(job.count == kept);
}

TARGET_TEST("A wrong needs_storage is refused", "[stream]") {
  for (const Algorithm algorithm : {Algorithm::select_if, Algorithm::unary_transform}) {
    ManagedSample job(target, algorithm);
    job.options.needs_storage = !job.options.needs_storage;
    CHECK_THAT(job.run(), Fails(CCCL_ERROR_INVALID_ARGUMENT).saying({"needs_storage"}));
  }
}

TEST_CASE("On the CPU, storage of any size lies apart from the result", "[stream]") {
  struct Sizes {
    size_t result;
    size_t storage;
  };
  const auto fill = [](void* user_data, void* storage, size_t* bytes, void* result) {
    const auto& sizes = *static_cast<const Sizes*>(user_data);
    *bytes = sizes.storage;
    if (storage == nullptr) return CCCL_SUCCESS;
    std::memset(result, 1, sizes.result);
    std::memset(storage, 2, sizes.storage);
    return CCCL_SUCCESS;
  };
  cccl_workspace_t* workspace = nullptr;
  must(cccl_workspace_create(&workspace, SIZE_MAX));
  for (const size_t result_bytes : {1, 128, 129, CCCL_MAX_RESULT_BYTES}) {
    for (const size_t storage_bytes : {1, 3840, 3841, 3968, 3969, 4096, 4097}) {
      Sizes sizes{result_bytes, storage_bytes};
      Bytes result(result_bytes);
      const cccl_stream_run_t options{.device = CCCL_DEVICE_HOST,
                                      .run = fill,
                                      .user_data = &sizes,
                                      .needs_storage = true,
                                      .workspace = workspace,
                                      .result = result.data(),
                                      .result_bytes = result_bytes};
      must(cccl_stream_run(&options));
      CAPTURE(result_bytes, storage_bytes);
      CHECK(result == Bytes(result_bytes, 1));
    }
  }
  cccl_workspace_destroy(workspace);
}
