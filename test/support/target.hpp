// One test body, two targets. Helpers in this folder throw where they fail, and so work on any
// thread; those that take part in Catch2's reporting say so.
#pragma once

#include <cccl/c/cccl.h>

#include <catch2/catch_test_macros.hpp>
#include <string>

namespace cccl_test {

enum class Target { cpu, gpu };

inline int cc_major_of(Target target) {
  return target == Target::gpu ? CCCL_CC_CURRENT : CCCL_CC_HOST;
}

// Both initialise CUDA.
bool have_gpu();
void skip_without_gpu();

// Throws the slot's text unless the call succeeded.
void must(cccl_status_t status);
// Takes a cudaError_t.
void must_cuda(int code);

std::string environment_report();

// A stream that does not wait for the default one. On the CPU it is NULL.
class Stream {
 public:
  explicit Stream(Target target);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  operator cccl_stream_t() const { return stream_; }

 private:
  cccl_stream_t stream_ = nullptr;
};

// Sets this thread's check mode for a scope.
class CheckMode {
 public:
  explicit CheckMode(cccl_check_mode_t mode) : old_(cccl_set_check_mode(mode)) {}
  CheckMode(const CheckMode&) = delete;
  CheckMode& operator=(const CheckMode&) = delete;
  ~CheckMode() { cccl_set_check_mode(old_); }

 private:
  cccl_check_mode_t old_;
};

}  // namespace cccl_test

// TARGET_TEST("name", "[tags]") { ... } registers its body twice. The body sees `target`.
#define TARGET_TEST(name, tags) \
  CCCL_TEST_ON_BOTH(name, tags, INTERNAL_CATCH_UNIQUE_NAME(test_body_))
#define GPU_TEST(name, tags) CCCL_TEST_ON_GPU(name, tags, INTERNAL_CATCH_UNIQUE_NAME(test_body_))

#define CCCL_TEST_ON_GPU(name, tags, body) \
  static void body(::cccl_test::Target);   \
  TEST_CASE(name " (gpu)", tags "[gpu]") { \
    ::cccl_test::skip_without_gpu();       \
    body(::cccl_test::Target::gpu);        \
  }                                        \
  static void body([[maybe_unused]] const ::cccl_test::Target target)

#define CCCL_TEST_ON_BOTH(name, tags, body)                                  \
  static void body(::cccl_test::Target);                                     \
  TEST_CASE(name " (cpu)", tags "[cpu]") { body(::cccl_test::Target::cpu); } \
  CCCL_TEST_ON_GPU(name, tags, body)
