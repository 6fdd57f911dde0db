// Integer divisions that the processor would answer with SIGFPE.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <climits>
#include <cstdlib>

#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

struct Case {
  const char* expression;  // of x; with 12 and y = 5 it is `result`
  int result;
  bool is_signed = false;  // and not promoted, so that the lowest x overflows with y = -1
  const char* place = "";  // if that is not the expression's own line
  bool has_place = true;
};

constexpr Case kCases[] = {
    {"x / y", 2, true},
    {"x % y", 2, true},
    {"x /= y", 2, true},
    {"x %= y", 2, true},
    {"int8_t(x) / int8_t(y)", 2},
    {"uint8_t(x) % uint8_t(y)", 2},
    {"uint16_t(x) / uint16_t(y)", 2},
    {"unsigned(x) / unsigned(y)", 2},
    {"uint64_t(x) % uint64_t(y)", 2},
    {"(int64_t(x) << 32) / y >> 32", 2, true},
    {"(int64_t(x) << 32) % y", 2, true},
    {"(__int128(x) << 96) / y >> 96", 2, true},
    {"__uint128_t(x) % __uint128_t(y)", 2},
    {"y != 0 ? x : x / 0", 12},
    {"y != 0 ? x : 1 % (3 - 3)", 12},
    {"quietly(x, y)", 2, true, "own.h:2"},
    {"(std::chrono::duration<int>(x) / y).count()", 2, true, "chrono"},
    {"std::div(x, y).rem", 2, true, "", false},
    {"std::lldiv(int64_t(x) << 32, y).quot >> 32", 2, true, "", false},
    {"Late<int>{x, y}.quotient", 2, true, "", false},
    {"Late<uint8_t>{uint8_t(x), uint8_t(y)}.quotient", 2, false, "", false},
    {"Late<int64_t>{int64_t(x) << 32, y}.quotient >> 32", 2, true, "", false},
    {"Late<__int128>{__int128(x) << 96, y}.quotient >> 96", 2, true, "", false},
    {"y != 0 ? x : Never{x}.quotient", 12, false, "", false},
};
constexpr int kFirstLine = 5;

constexpr const char* kHeader = R"(#include <chrono>
inline int quietly(int x, int y) noexcept { return x / y; }
template <class T> struct Late { T x, y, quotient = x / y; };
struct Never { int x, quotient = x / 0; };
)";

// Line kFirstLine + I has case I.
std::string source_of_cases() {
  std::string source = R"(#include <cstdlib>
    #include "own.h"
    void ratio(const int* which, const int* a, const int* b, int* r) { int x = *a, y = *b;
      switch (*which) { case -1: *r = -(x + y) * 3 - y; break;
)";
  for (int i = 0; const Case& each : kCases) {
    source += fill_in("case $0: *r = int($1); break;\n", {i++, each.expression});
  }
  return source + "}}";
}

// Builds use this compiler for a scope.
class HostCompiler {
 public:
  explicit HostCompiler(const char* name) {
    if (!succeeds(fill_in("command -v $0 >/dev/null", {name}))) SKIP(name);
    setenv("CCCL_C_CXX", name, 1);
  }
  HostCompiler(const HostCompiler&) = delete;
  HostCompiler& operator=(const HostCompiler&) = delete;
  ~HostCompiler() { unsetenv("CCCL_C_CXX"); }
};

}  // namespace

TEST_CASE("A division that would fault fails the run", "[host][division]") {
  // Unlike Clang 14, later ones check sums and products too. CI installs this one.
  const char* name = GENERATE("c++", "clang++-22");
  const HostCompiler compiler(name);
  const TempFolder folder;
  folder.write("own.h", kHeader);
  const char* path = folder.path().c_str();
  Sample sample(Target::cpu, Algorithm::binary_transform, 1);
  int which = 0;
  sample.call.config = {.extra_include_dirs = &path, .num_extra_include_dirs = 1};
  sample.call.op = cccl_make_stateful_op(make_op(Code::source, "ratio", source_of_cases()), &which,
                                         sizeof which, alignof(int));
  const Build build(sample.call);
  const Buffer storage(Target::cpu, 0);
  const auto run = [&](int x, int y) {
    sample.set(0, x);
    sample.set_item(0, y);
    return attempt([&] { return build.start(sample.call, storage); });
  };
  for (const Case& each : kCases) {
    CAPTURE(name, each.expression);
    const std::string place = !each.has_place || *each.place != '\0'
                                  ? each.place
                                  : fill_in("ratio.cu:$0 ", {kFirstLine + which});
    const Fails fails = Fails(CCCL_ERROR_OPERATOR_FAILED).naming("op");
    CHECK_THAT(run(12, 0), fails.saying({"\"ratio\"", place, "zero"}));
    if (each.is_signed) CHECK_THAT(run(INT_MIN, -1), fails.saying({place, "by -1"}));
    CHECK(run(INT_MIN + 1, -1).text() == kNothing);
    CHECK(run(12, 5).text() == kNothing);
    CHECK(sample.out.read_as<int32_t>()[0] == each.result);
    ++which;
  }

  // Other overflows still wrap.
  which = -1;
  CHECK(run(INT_MAX, 1).text() == kNothing);
  CHECK(sample.out.read_as<int32_t>()[0] == INT_MAX);
}

TEST_CASE("A division by zero blames the function that can make one", "[host][division]") {
  Sample sample(Target::cpu, Algorithm::three_way_partition);
  // Neither the probe's place nor the run's is known for a member's initialiser under GCC.
  const char* division = GENERATE("100 / (*a + 1)", "Late{*a + 1}.quotient");
  sample.call.op =
      sample_op(Role::predicate, "if (*a / 7 + *a % 3 + 1.0 / (*a + 2) > 1e9) return;");
  sample.call.second_op = make_op(
      Code::source, "is_odd",
      "struct Late { int y, quotient = 100 / y; };" +
          sample_source(Role::second_predicate, fill_in("if ($0 == 77) return;", {division})));
  const Build build(sample.call);
  const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
  sample.set(500, -1);
  CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
             Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"\"is_odd\"", "by zero"}));
  sample.set(500, 1);
  CHECK_NOTHROW(sample.run_and_verify(build));
}

TEST_CASE("A division by zero in the initialiser of a global fails the build", "[host][division]") {
  Sample sample(Target::cpu, Algorithm::reduce);
  sample.call.op =
      make_op(Code::source, "add",
              "volatile int zero; int rate = 100 / zero;\n" + sample_source(Algorithm::reduce));
  Build build(Algorithm::reduce);
  CHECK_THAT(attempt([&] { return try_build(&build.result, sample.call); }),
             Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"globals", "by zero"}));
}
