// Each operator of the corpus must fail for just the operands on which it fails as ordinary C++,
// and give the same results for the others. op(0, 0) is 0 in all of them.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <sstream>

#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"
#include "support/text.hpp"

using namespace cccl_test;

namespace {

constexpr std::array kOperands{-1, 1, 3, 7, 100, 2};

struct Style {
  std::string name;
  std::string source;
  std::vector<std::string> outcomes;  // for each operand: "= result", or "! message"
};

// The message stays on the line, and is left out where the exception has none.
constexpr const char* kReferenceMain = R"(
template <class Op> void run(Op op, int b) {
  fflush(stdout);
  if (fork() != 0) { wait(nullptr); return; }
  signal(SIGABRT, [](int) { puts("! "); fflush(stdout); _exit(0); });
  std::set_terminate([] {
    const char* text = nullptr;
    try { if (std::current_exception()) throw; }
    catch (const std::exception& error) { text = error.what(); }
    catch (const char* literal) { text = literal; }
    catch (...) {}
    printf("! %s\n", text ? text : ""); fflush(stdout); _exit(0);
  });
  int a = 0, r = 0;
  op(&a, &b, &r);
  printf("= %d\n", r); fflush(stdout); _exit(0);
}
int main() { $0 }
)";

// One program holds them all, each in a namespace, so their headers are included ahead.
void run_as_ordinary_cpp(std::vector<Style>& styles) {
  std::string headers;
  for (const char* name : {"cassert", "cmath", "csignal", "cstdint", "cstdio", "cstdlib",
                           "stdexcept", "sys/wait.h", "unistd.h"}) {
    headers += fill_in("#include <$0>\n", {name});
  }
  std::string code;
  std::string calls;
  for (size_t i = 0; i < styles.size(); ++i) {
    code += fill_in("namespace style$0 {\n", {i});
    std::istringstream lines(styles[i].source);
    for (std::string line; std::getline(lines, line);) {
      (line.starts_with("#include") ? headers : code) += line + '\n';
    }
    code += "}\n";
    for (const int b : kOperands) calls += fill_in("run(style$0::op, $1);\n", {i, b});
  }
  const TempFolder folder;
  folder.write("all.cpp", headers + "#define __device__\n#define __noinline__\n" + code +
                              fill_in(kReferenceMain, {calls}));
  const std::string command = fill_in(
      "cd '$0' && c++ -std=c++20 -w -pthread all.cpp && ./a.out >out 2>err", {folder.path()});
  REQUIRE(succeeds(command));
  std::istringstream lines(read_file(folder.path() + "/out"));
  for (Style& style : styles) {
    style.outcomes.resize(kOperands.size());
    for (std::string& outcome : style.outcomes) REQUIRE(std::getline(lines, outcome));
  }
}

std::vector<Style> read_styles(const std::string& file) {
  std::vector<Style> styles;
  std::istringstream lines(read_file(source_path("test/throws/" + file)));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("=== ")) {
      styles.push_back({line.substr(4)});
    } else if (!styles.empty()) {
      styles.back().source += line + '\n';
    }
  }
  REQUIRE(styles.size() >= 30);
  return styles;
}

// One long sample, and one of a single element, which takes one call of op(0, element).
class Trial {
 public:
  explicit Trial(Target target)
      : single_(target, Algorithm::reduce, 1), long_(target, Algorithm::reduce, 300'007) {
    long_.in.write(Bytes(long_.in.size()));
    single_.call.init.state = long_.call.init.state = &zero_;
  }

  void check(const Style& style) {
    INFO(style.name);
    const Deadline deadline;
    const Target target = single_.call.target;
    single_.call.op = long_.call.op = cccl_make_source_op("op", style.source.c_str());
    Build build(Algorithm::reduce);
    const Outcome built = attempt([&] { return try_build(&build.result, single_.call); });
    CHECK(built.text() == kNothing);
    if (built.status != CCCL_SUCCESS) return;
    const Buffer storage(target, build.storage_bytes(long_.call));
    const auto run = [&](const Sample& sample) {
      return attempt([&] { return build.start(sample.call, storage); });
    };

    for (size_t i = 0; i < kOperands.size(); ++i) {
      const std::string& expected = style.outcomes[i];
      CAPTURE(kOperands[i], expected);
      single_.set(0, kOperands[i]);
      if (expected.starts_with('=')) {
        CHECK(run(single_).text() == kNothing);
        CHECK(fill_in("= $0", {single_.out.read_as<int32_t>()[0]}) == expected);
        continue;
      }
      const bool has_own_words = target == Target::gpu && contains(style.name, "[library]");
      const Fails fails = Fails(CCCL_ERROR_OPERATOR_FAILED)
                              .naming("op")
                              .saying({has_own_words ? "standard function" : expected.substr(2)});
      CHECK_THAT(run(single_), fails);
      long_.set(200'003, kOperands[i]);
      CHECK_THAT(run(long_), fails);
      long_.set(200'003, 0);
      CHECK(run(long_).text() == kNothing);
      CHECK(long_.out.read_as<int32_t>()[0] == 0);
    }
  }

 private:
  int32_t zero_ = 0;
  Sample single_;
  Sample long_;
};

void check_styles(Target target, const char* file) {
  std::vector<Style> styles = read_styles(file);
  run_as_ordinary_cpp(styles);
  Trial trial(target);
  for (const Style& style : styles) {
    const auto fails = [](const std::string& outcome) { return outcome.starts_with('!'); };
    CAPTURE(style.name);
    CHECK(std::ranges::any_of(style.outcomes, fails));
    if (target == Target::cpu || !contains(style.name, "[cpu]")) trial.check(style);
  }
}

void check_with_clang(const char* file) {
  if (!succeeds("command -v clang++ >/dev/null")) SKIP("clang++ is not installed");
  in_child("clang", {"CCCL_C_CXX=clang++"}, [&] { check_styles(Target::cpu, file); });
}

}  // namespace

TARGET_TEST("The first styles of throw act as in C++", "[styles]") {
  check_styles(target, "first.txt");
}

TARGET_TEST("The second styles of throw act as in C++", "[styles][long]") {
  check_styles(target, "second.txt");
}

TARGET_TEST("The third styles of throw act as in C++", "[styles][long]") {
  check_styles(target, "third.txt");
}

TEST_CASE("The first styles of throw act as in C++ with Clang", "[styles]") {
  check_with_clang("first.txt");
}

TEST_CASE("The second styles of throw act as in C++ with Clang", "[styles][long]") {
  check_with_clang("second.txt");
}

TEST_CASE("The third styles of throw act as in C++ with Clang", "[styles][long]") {
  check_with_clang("third.txt");
}

TEST_CASE("All styles of throw compile for a GPU", "[styles][long]") {
  Sample sample(Target::cpu, Algorithm::reduce);
  int turn = 0;
  for (const Style& style : read_styles(GENERATE("first.txt", "second.txt", "third.txt"))) {
    if (contains(style.name, "[cpu]")) continue;
    // From Blackwell on, NVRTC has another optimiser.
    sample.call.cc_major = ++turn % 2 == 0 ? 9 : 10;
    sample.call.op = cccl_make_source_op("op", style.source.c_str());
    Build build(Algorithm::reduce);
    CAPTURE(style.name, sample.call.cc_major);
    CHECK(attempt([&] { return try_compile(&build.result, sample.call); }).text() == kNothing);
  }
}
