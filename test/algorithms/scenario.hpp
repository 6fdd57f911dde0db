// Any algorithm that has a reference, with a choice of types, operators and iterators.
#pragma once

#include "algorithms/fold.hpp"

namespace cccl_test {

// Which elements are kept, or start a run. `stretches` is the others in turn, at every scale.
enum class Kept { none, few, half, most, all, stretches };

struct Scenario {
  // With operators in source that read bytes, and so suit any types. `item` is the type of the
  // second input, or of the result of a unary transform.
  Scenario(Algorithm what, cccl_type_info element, cccl_type_info item, Code code = Code::source);
  Scenario(Algorithm what, cccl_type_info element) : Scenario(what, element, element) {}

  [[nodiscard]] const Description& description() const { return description_of(algorithm); }
  // Does nothing if the algorithm lacks the argument.
  void set_type(cccl_iterator_t Call::*member, cccl_type_info type);
  // Also gives a transform's output the type of the result.
  void use_builtin(size_t index, cccl_op_kind_t kind);
  void use_fold(const Fold& with);

  // An array for each iterator argument. The outputs are empty.
  [[nodiscard]] std::vector<Array> generate(size_t n, Kept kept, Random& random) const;
  // With pointers that are NULL.
  [[nodiscard]] Call call(Target target) const;

  Algorithm algorithm;
  std::vector<cccl_type_info> types;  // of each iterator argument
  std::vector<cccl_op_t> ops;
  std::vector<HostFunction> twins;
  Fold fold;
  unsigned iterators = 0;  // bit i is set if argument i is an iterator
  Code iterator_code = Code::source;
  bool portable = false;
};

// One build, many runs. Some are misaligned, in place, or have outputs with no room to spare.
void check_scenario(Target target, const Scenario& scenario, const Sizes& sizes,
                    const std::vector<Kept>& patterns = {Kept::stretches});

}  // namespace cccl_test
