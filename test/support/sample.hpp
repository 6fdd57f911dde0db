// A correct call on int32 data, for tests of everything but the algorithms themselves.
#pragma once

#include "support/build.hpp"

namespace cccl_test {

// Source for "add" or "less", which do as a Sample's built-in operator does. `first` is put at the
// start of the body, on line 2, and sees the operands as *a and *b.
std::string sample_source(Algorithm algorithm, const std::string& first = "");
const char* sample_name(Algorithm algorithm);
cccl_op_t sample_op(Algorithm algorithm, const std::string& first = "");

// Sums, or sorts in ascending order with each key's position as its item.
class Sample {
 public:
  static constexpr int32_t kInit = 7;

  // The values lie in [0, 100).
  Sample(Target target, Algorithm algorithm, size_t n = 1000, unsigned seed = 1);
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  // Changes one input, here and on the target.
  void set(size_t index, int32_t value);

  [[nodiscard]] bool input_intact() const;
  [[nodiscard]] bool output_untouched() const;
  void clear_output() const;
  // Throws unless the output is what the standard library gives.
  void verify() const;
  void run_and_verify(const Build& build) const;

  std::vector<int32_t> values;
  Buffer in;
  Buffer out;
  Buffer in_items;
  Buffer out_items;
  Buffer future_init;
  Call call;  // with a built-in operator, which a test may replace by its equal
};

}  // namespace cccl_test
