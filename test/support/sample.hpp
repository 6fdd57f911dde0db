// A correct call on int32 data, for tests of everything but the algorithms themselves.
#pragma once

#include "support/description.hpp"
#include "support/layout.hpp"

namespace cccl_test {

// Source that does as a Sample's operator does. `first` is put at the start of the body, on line
// 2, and sees the operands as *a and *b; a lone operand is both. With a `state`, which declares a
// parameter, the function is for a stateful operator.
std::string sample_source(Role role, const std::string& first = "", const std::string& state = "",
                          const std::string& name = "");
const char* sample_name(Role role);
cccl_op_t sample_op(Role role, const std::string& first = "");
// The built-in that does the same, or else CCCL_STATELESS.
cccl_op_kind_t sample_kind(Role role);

// The same for an algorithm's first operator.
std::string sample_source(Algorithm algorithm, const std::string& first = "");
const char* sample_name(Algorithm algorithm);
cccl_op_t sample_op(Algorithm algorithm, const std::string& first = "");

// Makes every operator of the call source, or LTO-IR whose code is yet to be linked.
void use_source(Call& call, const std::string& first = "");
void use_names_alone(Call& call);
// The LTO-IR that completes the latter.
std::vector<std::string> sample_ltoirs(Algorithm algorithm);

// Sums, negates, keeps the large or else the odd, or sorts in ascending order with each key's
// position as its item. Offsets bound n segments, which grow longer until the rest are empty; there
// is one equal segment. A search looks for the values in the items. A second run leaves the outputs
// as the first did.
class Sample {
 public:
  using Values = std::vector<int32_t>;
  static constexpr int32_t kInit = 7;

  // The values lie in [0, 100), or in [0, 3) where runs of equal keys matter.
  Sample(Target target, Algorithm algorithm, size_t n = 1000, unsigned seed = 1);
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  // These change one input, here and on the target.
  void set(size_t index, int32_t value);
  void set_item(size_t index, int32_t item);

  [[nodiscard]] const Buffer& buffer_of(const IteratorArgument& argument) const;
  // The argument that holds `values`.
  [[nodiscard]] const IteratorArgument& first_argument() const {
    return iterator_arguments(call.algorithm).front();
  }
  // What each iterator argument holds after a run, as far as the run writes it. Needs a reference.
  [[nodiscard]] std::vector<Values> expected() const;

  [[nodiscard]] bool input_intact() const;
  [[nodiscard]] bool output_untouched() const;
  // Data that is updated in place gets `values` again.
  void clear_output() const;
  // Throws unless the output is what the standard library or the reference gives.
  void verify() const;
  void run_and_verify(const Build& build) const;

  Values values;
  Values items;
  Layout layout;
  Buffer in;
  Buffer out;
  Buffer in_items;
  Buffer out_items;
  Buffer out_rest;
  Buffer counts;
  Buffer starts;
  Buffer ends;
  Buffer future_init;
  Call call;  // with built-in operators where there are any; a test may replace one by its equal

 private:
  // Of an algorithm with no reference: what `out` or `counts` holds after a run.
  [[nodiscard]] Values expected_alone() const;

  bool updates_;
};

}  // namespace cccl_test
