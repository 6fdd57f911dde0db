// Runs that can be made to fail, and the two ways to ask about them.
#pragma once

#include "errors/limited.hpp"

namespace cccl_test {

// A Limited with all that it needs to run on a stream of its own.
struct Job {
  Job(Target target, Algorithm algorithm, size_t n = 70'001)
      : stream(target),
        sample(target, algorithm, n, stream),
        build(sample.call),
        storage(target, build.storage_bytes(sample.call)) {}

  cccl_status_t start(int32_t limit) { return start(limit, stream); }

  cccl_status_t start(int32_t limit, cccl_stream_t on) {
    sample.limit = limit;
    sample.call.stream = on;
    return build.start(sample.call, storage);
  }

  [[nodiscard]] cccl_build_handle_t handle() const {
    BuildResult result = build.result;
    return handle_of(result, sample.call.algorithm);
  }

  Stream stream;
  Limited sample;
  Build build;
  Buffer storage;
};

inline Outcome synchronized(cccl_stream_t stream) {
  return attempt([=] { return cccl_synchronize(stream); });
}

inline Outcome synchronized(const Job& job, cccl_stream_t stream) {
  return attempt([&] { return cccl_synchronize_build(job.handle(), stream); });
}

}  // namespace cccl_test
