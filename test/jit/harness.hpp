// Compiles an operator on int32 with a one-line kernel, for any of the three compilers.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <optional>
#include <string>

#include "jit/compile.hpp"
#include "jit/toolchain/files.hpp"

namespace cccl_c::test {

using Catch::Matchers::ContainsSubstring;

inline constexpr int kGpu = 90;
inline constexpr const char* kAdd =
    "extern \"C\" __device__ void op(const int* a, const int* b, int* r) { *r = *a + *b; }";

// Sets a variable, or with null removes it, for a scope.
class Setting {
 public:
  Setting(const char* name, const char* value);
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting();

 private:
  const char* name_;
  std::optional<std::string> old_;
};

// "nvrtc", "g++" or "clang++", in use for a scope. Skips the test if it is not installed.
class Compiler {
 public:
  explicit Compiler(const std::string& name);
  [[nodiscard]] int cc() const { return cc_; }

 private:
  int cc_;
  Setting setting_;
};

#define EVERY_COMPILER GENERATE(as<std::string>(), "nvrtc", "g++", "clang++")
#define BOTH_TARGETS GENERATE(as<std::string>(), "nvrtc", "g++")
#define HOST_COMPILERS GENERATE(as<std::string>(), "g++", "clang++")

// The operator is named "op".
Recipe recipe_of(int cc, std::string code, cccl_op_code_type type = CCCL_OP_CPP_SOURCE);
// Gives the input the functions "step" and "fetch".
void add_iterator(Recipe& recipe, std::string advance, std::string dereference);

jit::Body body_of(const Recipe& recipe);
jit::Compiled compile(const Recipe& recipe);

struct Refusal : ErrorDetails {
  cccl_status_t status = CCCL_SUCCESS;
  // The message, the diagnostics as "file:line:column: message", and the hint.
  std::string text;
};

Refusal refusal_of(const Error& error);
// Its status is success if the recipe compiles.
Refusal refusal_of(const Recipe& recipe);

// Runs op(a, b) from a build for the CPU. Gives the result, or "file:line: message" of a throw.
std::string run(const jit::Compiled& compiled, int a, int b);

std::string ltoir_of(const std::string& source, int cc = kGpu);

}  // namespace cccl_c::test
