// A program that keeps failing does not grow.
#include <malloc.h>

#include <filesystem>

#include "faults/fault.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"
#include "support/text.hpp"

using namespace cccl_test;

namespace {

// Each is different, so that no cache can hide its cost.
void fail_to_build(const Sample& sample, int number) {
  Call call = sample.call;
  static const Algorithms kAlgorithms = affordable(Target::cpu, builds_with_operators());
  call.algorithm = kAlgorithms.at(number / 4 % kAlgorithms.size());
  use_source(call);
  call.cc_major = number % 28 == 1 ? CCCL_CC_HOST : 9;
  const std::string source = sample_source(call.algorithm, fill_in("unknown_$0 x;", {number}));
  const std::string name = fill_in("no name $0", {number});
  const std::string flag = fill_in("--no-flag-$0", {number});
  const char* flags = flag.c_str();
  call.op = cccl_make_source_op(sample_name(call.algorithm), source.c_str());

  cccl_status_t expected = CCCL_ERROR_INVALID_ARGUMENT;
  switch (number % 4) {
    case 0: call.op.name = name.c_str(); break;
    case 1: expected = CCCL_ERROR_COMPILATION; break;
    case 2: call.config = {&flags, 1}; break;
    default: call.op.code_type = CCCL_OP_LTOIR, expected = CCCL_ERROR_LINK;
  }
  BuildResult result;
  Fault counting_only;
  const InForce in_force(&counting_only);
  const cccl_status_t status = try_compile(&result, call);
  const InForce lifted(nullptr);
  if (status != expected)
    throw std::runtime_error(fill_in("build $0 gave \"$1\"", {number, cccl_get_error()}));
  cccl_clear_error();
}

auto open_files() {
  const std::filesystem::directory_iterator files("/proc/self/fd");
  return std::distance(begin(files), end(files));
}

}  // namespace

TEST_CASE("memory stays flat over 1000 failing builds", "[faults][long]") {
  const Sample sample(Target::cpu, Algorithm::merge_sort);
  // All of the heap, the compilers' share too. A sanitizer's heap reads as empty.
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  for (int number = 0; number < 60; ++number) fail_to_build(sample, number);
  const int64_t blocks = held_blocks();
  const size_t bytes = heap();
  const auto files = open_files();

  for (int number = 60; number < 1080; ++number) fail_to_build(sample, number);
  CHECK(held_blocks() == blocks);
  CHECK(heap() < bytes + (1 << 20));
  CHECK(open_files() == files);
}
