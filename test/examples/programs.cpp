// Runs the example programs as a user would.
#include <cccl/c/cccl.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "scratch_file.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;

struct Outcome {
  int status;
  std::string output;  // stdout and stderr
};

// Relative to this program, so that a build folder can be copied to a machine with a GPU.
std::filesystem::path beside_me(const char* path) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / path;
}

Outcome run(const char* program, std::string argument = "") {
  const ScratchFile output;
  std::string path = beside_me(program);
  char* arguments[] = {path.data(), argument.empty() ? nullptr : argument.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.path.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, path.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of(output.path)};
}

bool has_gpu() {
  int count = 0;
  return cccl_get_device_count(&count) == CCCL_SUCCESS && count > 0;
}

void check_example(const char* program, const char* output) {
  const Outcome outcome = run(program);
  CHECK(outcome.output == contents_of(beside_me(output)));
  CHECK(outcome.status == 0);
}

constexpr const char* demo = "../../examples/demo";

}  // namespace

TEST_CASE("the examples of the README and the manual print what those show") {
  check_example("readme", "readme.txt");
  check_example("one_call", "one_call.txt");
  check_example("host_function", "host_function.txt");
}

TEST_CASE("the manual's example runs on the GPU, given managed memory", "[gpu]") {
  if (!has_gpu()) SKIP("no GPU");
  check_example("one_call_gpu", "one_call.txt");
}

TEST_CASE("the demo sums, scans and sorts a file, then shows both typos") {
  const Outcome outcome = run(demo, ScratchFile("\uFEFFamount\r\n3, 1.5\r\n\r\n-4\r\n10\r\n").path);
  CHECK_THAT(outcome.output, ContainsSubstring(has_gpu() ? "target:  GPU" : "target:  CPU"));
  CHECK_THAT(outcome.output, ContainsSubstring("sum:     10.5\n"
                                               "scan:    3 4.5 0.5 10.5\n"
                                               "sorted:  -4 1.5 3 10\n"));
  CHECK_THAT(outcome.output, ContainsSubstring("CCCL_ERROR_COMPILATION") &&
                                 ContainsSubstring("add.cu:2:") && ContainsSubstring("add.cu:3:"));
  CHECK(outcome.status == 0);
}

TEST_CASE("the demo makes its own sample") {
  const Outcome outcome = run(demo);
  CHECK_THAT(outcome.output, ContainsSubstring("sorted:  1 1 1 1 1 1 1 1 ... 6 6 6 6 6 6 6 6\n"));
  CHECK(outcome.status == 0);
}

TEST_CASE("the demo stops at an unreadable line") {
  const ScratchFile file("1\ntwo\n");
  const Outcome outcome = run(demo, file.path);
  CHECK(outcome.output == file.path + ":2: \"two\" is not a number\n");
  CHECK(outcome.status == 1);
}

TEST_CASE("the orders example prices, filters and groups its table") {
  const Outcome outcome = run("../../examples/orders");
  CHECK(outcome.output ==
        "amounts:     25 70 120 35 135 25 110 50\n"
        "selected:    120 135 110\n"
        "large:       120 135 110\n"
        "small:       25 25\n"
        "the rest:    70 35 50\n"
        "customers:   3 5 8 9\n"
        "first order: 25 35 135 110\n"
        "total:       215 35 160 160\n");
  CHECK(outcome.status == 0);
}

TEST_CASE("the doctor prints the environment report") {
  const Outcome outcome = run("../../examples/doctor");
  CHECK_THAT(outcome.output,
             ContainsSubstring(cccl_version_string()) && ContainsSubstring("NVRTC"));
  CHECK(outcome.status == 0);
}
