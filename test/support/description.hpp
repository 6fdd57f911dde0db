// Each algorithm as data: its exports, its arguments and its reference. Most tests are loops over
// these, so that an algorithm with a row in description.cpp is tested as the others are.
#pragma once

#include <functional>

#include "support/build.hpp"

namespace cccl_test {

enum class Use {
  read,
  offsets,
  read_or_replaced,  // the first output may be exactly this input
  updated,           // written back through a pointer, but not through an iterator
  written,
  compacted,  // written from its start, as far as the data decides
  counts
};

struct IteratorArgument {
  [[nodiscard]] bool is_input() const { return use <= Use::read_or_replaced; }
  [[nodiscard]] bool is_output() const { return use >= Use::written; }

  std::string name;
  cccl_iterator_t Call::*member;
  Use use;
  size_t length = 0;     // in a Sample, where it does not follow num_items
  bool is_built = true;  // or else only a run describes it
};

enum class Role {
  visit,
  unary,
  binary,
  fold,
  order,
  predicate,
  second_predicate,
  equality,
  search
};

inline bool takes_one_operand(Role role) {
  return role == Role::visit || role == Role::unary || role == Role::predicate ||
         role == Role::second_predicate;
}

struct OperatorArgument {
  std::string name;
  cccl_op_t Call::*member;
  Role role;
};

// An operator's twin on the host. It ignores the operands that its role lacks.
using HostFunction = std::function<void(const uint8_t* a, const uint8_t* b, uint8_t* result)>;

struct Array;
// Takes an array for each iterator and a function for each operator, in order. Outputs come empty,
// with their types.
using Reference = void (*)(std::vector<Array>& arrays, const std::vector<HostFunction>& functions);

enum class Suffix { build, build_ex, compile };

struct Description {
  struct Family {
    const char* name;
    cccl_status_t (*load)(BuildResult*);
    cccl_status_t (*cleanup)(BuildResult*);
    cccl_status_t (*link)(BuildResult*, const void**, const size_t*, size_t);
    cccl_status_t (*serialize)(const BuildResult*, void**, size_t*);
    cccl_status_t (*deserialize)(BuildResult*, const void*, size_t);
    cccl_build_handle_t& (*handle)(BuildResult&);
  };
  struct Builder {
    const char* name;
    cccl_status_t (*call)(Suffix, BuildResult*, const Call&);
  };
  struct Run {
    const char* name;
    bool takes_storage;
    cccl_status_t (*call)(const BuildResult&, const Call&, void* storage, size_t* bytes);
  };

  [[nodiscard]] bool has(Use use) const;
  [[nodiscard]] bool has(Role role) const;
  // Whether `output` may be exactly `input`.
  [[nodiscard]] static bool may_replace(const IteratorArgument& output,
                                        const IteratorArgument& input);
  // Whether an argument receives elements of an input as they are, or converted.
  [[nodiscard]] bool receives_copies(const IteratorArgument& argument) const;

  // What the run function calls Call::n, if it takes that.
  [[nodiscard]] std::string name_of_n() const;

  Algorithm algorithm;
  Family family;
  Builder builder;
  Run run;
  std::vector<IteratorArgument> iterators;
  std::vector<OperatorArgument> operators;
  Reference reference = nullptr;  // of a map or a compaction; the rest have sweeps of their own
};

const Description& description_of(Algorithm algorithm);

inline const std::vector<IteratorArgument>& iterator_arguments(Algorithm algorithm) {
  return description_of(algorithm).iterators;
}
inline const std::vector<OperatorArgument>& operator_arguments(Algorithm algorithm) {
  return description_of(algorithm).operators;
}

using Algorithms = std::vector<Algorithm>;

// The run functions that a build made for this one serves, itself among them.
Algorithms forms_of(Algorithm algorithm);

Algorithms every_algorithm();
// One for each _build function.
Algorithms every_build();
// One for each kind of build result.
Algorithms every_family();
Algorithms builds_with_operators();
Algorithms builds_that_link_late();
Algorithms builds_with_storage();
Algorithms algorithms_with_reference();
Algorithms compactions();

// For a test that is slow for each build. On the CPU, where CI pays for that, one build stands for
// each family with segments.
Algorithms affordable(Target target, Algorithms builds);

}  // namespace cccl_test
