// The deadlines that turn a hang in another test into a report.
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <csignal>

#include "support/process.hpp"
#include "support/text.hpp"

using namespace cccl_test;

namespace {

[[noreturn]] void hang(int /*signal*/) {
  for (;;) pause();
}

}  // namespace

TEST_CASE("a deadline ends a process whose report hangs too", "[faults]") {
  const std::string ending = after_fork([]() -> std::string {
    std::signal(SIGTERM, hang);
    const Deadline deadline(1);
    hang(0);
  });
  CHECK(ending == fill_in("killed by signal $0", {SIGALRM}));
}

TEST_CASE("a deadline goes on after an inner one", "[faults]") {
  const Deadline outer(100'000);
  { const Deadline inner(100); }
  CHECK(alarm(0) > 90'000);
}
