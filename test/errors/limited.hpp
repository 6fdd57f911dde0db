// A Sample whose operator throws when its two operands add up to more than `limit`.
#pragma once

#include <climits>

#include "errors/trial.hpp"

namespace cccl_test {

struct Limited : Sample {
  static constexpr int32_t kNone = INT_MAX;

  Limited(Target target, Algorithm algorithm, size_t n = 5003, cccl_stream_t stream = nullptr)
      : Sample(target, algorithm, n) {
    constexpr const char* kSource =
        R"(extern "C" __device__ void limited(const int* limit, const int* a, const int* b, $0* r) {
             if (*a + *b > *limit) throw cccl::error("{} is over the limit of {}.", *a + *b, *limit);
             *r = *a $1 *b;
           })";
    const bool sorts = algorithm == Algorithm::merge_sort;
    const std::string source = fill_in(kSource, {sorts ? "bool" : "int", sorts ? "<" : "+"});
    call.op = cccl_make_stateful_op(make_op(Code::source, "limited", source), &limit, 4, 4);
    call.stream = stream;
  }

  static Fails over(int32_t limit) {
    return Fails(CCCL_ERROR_OPERATOR_FAILED)
        .saying({"\"limited\" threw at limited.cu:2", fill_in("over the limit of $0.", {limit})});
  }

  int32_t limit = kNone;
};

}  // namespace cccl_test
