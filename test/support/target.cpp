#include "support/target.hpp"

#include <cuda_runtime_api.h>

#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cstdlib>
#include <memory>
#include <optional>
#include <stdexcept>

#include "support/process.hpp"

namespace cccl_test {
namespace {

// Keeps a test program that is started by hand out of the user's own cache.
class PrivateCache : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;

  void testRunStarting(const Catch::TestRunInfo&) override {
    if (std::getenv("CCCL_C_CACHE_DIR") != nullptr) return;
    setenv("CCCL_C_CACHE_DIR", folder_.emplace().path().c_str(), 1);
  }

 private:
  std::optional<TempFolder> folder_;
};
CATCH_REGISTER_LISTENER(PrivateCache)

}  // namespace

bool have_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

void skip_without_gpu() {
  if (!have_gpu()) SKIP("this test needs a GPU");
}

void must(cccl_status_t status) {
  if (status == CCCL_SUCCESS) return;
  throw std::runtime_error(std::string(cccl_status_name(status)) + ": " + cccl_get_error());
}

std::string environment_report() {
  char* text = nullptr;
  must(cccl_environment_report(&text));
  const std::unique_ptr<char, void (*)(char*)> owner(text, cccl_environment_report_free);
  return text;
}

void must_cuda(int code) {
  if (code == cudaSuccess) return;
  throw std::runtime_error(std::string("the test's own CUDA call failed with ") +
                           cudaGetErrorName(static_cast<cudaError_t>(code)));
}

Stream::Stream(Target target) {
  if (target == Target::gpu) must_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
}

Stream::~Stream() {
  if (stream_ != nullptr) cudaStreamDestroy(stream_);
}

}  // namespace cccl_test
