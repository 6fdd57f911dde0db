// Reduce and the scans, checked against one fold from left to right.
#pragma once

#include "algorithms/sweep.hpp"
#include "support/operators.hpp"

namespace cccl_test {

struct Fold {
  std::string name;
  cccl_type_info in;
  cccl_type_info accumulator;
  cccl_type_info out;
  cccl_op_t op;
  HostFunction combine;
  // Elements of a type. Any grouping of them must give the same bits.
  std::function<Array(cccl_type_info, size_t n, Random&)> generate;
};

Fold builtin_fold(cccl_op_kind_t kind, cccl_type_enum type);

// Composes maps x -> ax + b, one in each pair of bytes. Nothing commutes, and as each a is odd,
// every byte of every element counts in the result.
Fold affine_fold(cccl_type_info type, Code code = Code::source);

// The n + 1 values of the accumulator, before each element and after the last, in the output's
// type. With no init, the first is meaningless.
Array running_values(const Fold& fold, const Array& input, const uint8_t* init);
ByteView expected_output(const Array& running, Algorithm algorithm, size_t n);

// One build, many runs.
void check_fold(Target target, Algorithm algorithm, const Fold& fold, const Sizes& sizes,
                const Setup& setup = {});

// Checks reduce and one of the five scans, which `turn` picks.
void check_reduce_and_scan(Target target, size_t turn, const Fold& fold, const Sizes& sizes,
                           const Setup& setup = {});

}  // namespace cccl_test
