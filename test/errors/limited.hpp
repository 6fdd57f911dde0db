// A Sample whose first operator throws when its two operands add up to more than `limit`.
#pragma once

#include <climits>

#include "errors/trial.hpp"

namespace cccl_test {

struct Limited : Sample {
  static constexpr int32_t kNone = INT_MAX;

  Limited(Target target, Algorithm algorithm, size_t n = 5003, cccl_stream_t stream = nullptr)
      : Sample(target, algorithm, n) {
    const std::string source = sample_source(
        operator_arguments(algorithm).at(0).role,
        R"(if (*a + *b > *limit) throw cccl::error("{} is over the limit of {}.", *a + *b, *limit);)",
        "const int* limit", "limited");
    call.op = cccl_make_stateful_op(make_op(Code::source, "limited", source), &limit, 4, 4);
    // Their operators may see nothing but small operands otherwise.
    if (description_of(algorithm).reference != nullptr) set(n / 2, 1000);
    call.stream = stream;
  }

  static Fails over(int32_t limit) {
    return Fails(CCCL_ERROR_OPERATOR_FAILED)
        .saying({"\"limited\" threw at limited.cu:2", fill_in("over the limit of $0.", {limit})});
  }

  int32_t limit = kNone;
};

}  // namespace cccl_test
