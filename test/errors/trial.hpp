// Tables of mistakes. Each starts from a correct call and spoils one thing.
#pragma once

#include <catch2/matchers/catch_matchers.hpp>

#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/sample.hpp"

namespace cccl_test {

Fails invalid(const std::string& argument, const std::vector<std::string>& parts = {});
Fails mismatch(const std::string& argument, const std::vector<std::string>& parts = {});
Fails unsupported(const std::string& argument, const std::vector<std::string>& parts = {});

// An iterator over the int32 array that `*state` points to. `in_advance` and `in_dereference` are
// put on line 2 of those functions, which are called "skip" and "fetch" or "put".
cccl_iterator_t array_iterator(void* const* state, bool is_output,
                               const std::string& in_advance = "",
                               const std::string& in_dereference = "");

// All that a run function takes.
struct Run : Call {
  BuildResult build;
  void* storage;
  size_t bytes;
  bool passes_bytes = true;
};

struct BuildMistake {
  std::string what;
  std::function<void(Call&)> commit;
  Fails expected;
};

struct RunMistake {
  std::string what;
  std::function<void(Run&)> commit;
  Fails expected;
};

// Through _build and _compile. Each must leave a zeroed result, and a correct build must follow.
void check_mistakes(const Sample& sample, const std::vector<BuildMistake>& mistakes);

// Each must leave all memory as it was, and a correct run on the same build must follow.
void check_mistakes(const Sample& sample, const Build& build,
                    const std::vector<RunMistake>& mistakes);

// Builds, and starts one run.
Outcome attempt_run(const Call& call);

// Whether the keys and items are a Sample's own, each once and still paired.
bool keeps_every_element(const Sample& sample);

}  // namespace cccl_test
