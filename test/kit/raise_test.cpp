// The C functions with which another library raises errors, and the log.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <new>
#include <vector>

#include "kit/kit.hpp"

using namespace kit;

// All unaligned forms, so that a sanitizer's own never pair with these.
void* operator new(size_t size, const std::nothrow_t&) noexcept {
  if (allocations_left == 0) return nullptr;
  if (allocations_left > 0) --allocations_left;
  return std::malloc(size + 1);
}
void* operator new(size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { operator delete(memory); }

namespace {

constexpr cccl_status_t kLink = CCCL_ERROR_LINK;

cccl_status_t wrap(cccl_status_t as, const char* message) {
  return cccl_set_error_ex(as, nullptr, nullptr, message, nullptr, cccl_error_take());
}

std::vector<std::string> take_messages() {
  cccl_error_t* error = cccl_error_take();
  std::vector<std::string> messages;
  for (const cccl_error_t* at = error; at != nullptr; at = cccl_error_cause(at)) {
    messages.emplace_back(cccl_error_message(at));
  }
  cccl_error_free(error);
  return messages;
}

// A scratch path that is the log while this lives.
class LogFile {
 public:
  LogFile() {
    REQUIRE(mkdtemp(folder_.data()) != nullptr);
    setenv("CCCL_C_LOG", path().c_str(), 1);
  }
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile() {
    unsetenv("CCCL_C_LOG");
    unlink(path().c_str());
    rmdir(folder_.c_str());
  }

  [[nodiscard]] std::string path() const { return folder_ + "/log"; }
  [[nodiscard]] std::string contents() const {
    std::string text(4096, 0);
    const int file = open(path().c_str(), O_RDONLY);
    text.resize(file < 0 ? 0 : read(file, text.data(), text.size()));
    close(file);
    return text;
  }

 private:
  std::string folder_ = "/tmp/cccl_c_log.XXXXXX";
};

// Whether a child, after `prepare`, can fail and still have its life, its errno and its signals.
bool survives_logging(void (*prepare)()) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_DFL);
    prepare();
    errno = EDOM;
    const bool kept = cccl_set_error(kLink, "lost") == kLink && errno == EDOM;
    sigset_t mask;
    sigprocmask(SIG_BLOCK, nullptr, &mask);
    _exit(kept && sigismember(&mask, SIGPIPE) == 0 ? 0 : 1);
  }
  int result = -1;
  waitpid(child, &result, 0);
  return result == 0;
}

}  // namespace

TEST_CASE("A whole error keeps its fields as text, over its cause", "[kit]") {
  cccl_set_error_ex(kLink, "inner", "a", "%s {}", "fix \"a\"", nullptr);
  cccl_add_context("in %n {0} \xE9");
  CHECK(cccl_set_error_ex(status(7000), "outer", "b", "no", "fix b", cccl_error_take()) == 7000);
  CHECK(cccl_add_context("first") == 7000);
  cccl_add_context("second");
  CHECK(slot() ==
        "outer: no\ncontext: first\ncontext: second\ncaused by: inner: %s {}\n"
        "  context: in %n {0} \xEF\xBF\xBD\n  hint: fix \"a\"\nhint: fix b");
  const std::string json = take_json();
  CHECK(json.starts_with(R"({"status":"CCCL_UNKNOWN_STATUS","code":7000,"function":"outer",)"
                         R"("argument":"b","message":"no","hint":"fix b",)"
                         R"("context":["first","second"],)"));
  CHECK(contains(json, R"("cause":{"status":"CCCL_ERROR_LINK","code":1007,"function":"inner",)"));
}

TEST_CASE("Texts may be NULL, or belong to the slot or to the cause", "[kit]") {
  wrap(kLink, nullptr);
  CHECK(slot().starts_with(cccl_status_description(kLink)));
  const std::string text(300, 'x');
  cccl_set_error(kLink, text.c_str());
  const char* own = cccl_get_error();
  cccl_set_error_ex(kLink, own, own, own, nullptr, nullptr);
  CHECK(slot() == text + ": " + text);
  cccl_error_t* cause = cccl_error_take();
  cccl_set_error_ex(kLink, nullptr, nullptr, cccl_error_message(cause), nullptr, cause);
  const std::string before = slot();
  cccl_add_context(cccl_get_error());
  cccl_add_context(nullptr);
  cccl_error_t* error = cccl_error_take();
  CHECK(cccl_error_context_count(error) == 1);
  CHECK(cccl_error_context(error, 0) == before);
  CHECK(*cccl_error_context(error, 1) == 0);

  cccl_set_error(kLink, "earlier");
  CHECK(cccl_set_error_ex(CCCL_SUCCESS, "f", "a", "m", "h", error) == CCCL_SUCCESS);
  CHECK(cccl_add_context("nothing failed") == CCCL_SUCCESS);
  CHECK(cccl_error_take() == nullptr);
}

TEST_CASE("Context keeps every field, and leaves a copy as it was", "[kit]") {
  cccl_error_t* native = cccl_error_from_native(CCCL_DOMAIN_DRIVER, 700);
  cccl_error_restore(cccl_error_copy(native));
  cccl_add_context("a");
  cccl_add_context("b");
  std::string expected = cccl_error_json(native);
  cccl_error_free(native);
  expected.replace(expected.find(R"("context":[])"), 12, R"("context":["a","b"])");
  CHECK(take_json() == expected);
}

TEST_CASE("Long chains keep their innermost part and a mark", "[kit]") {
  cccl_set_error(kLink, "0");
  for (int i = 1; i <= 16; ++i) wrap(kLink, std::to_string(i).c_str());
  CHECK_FALSE(contains(slot(), "cut"));
  for (int i = 17; i <= 1000; ++i) wrap(kLink, std::to_string(i).c_str());
  const std::vector<std::string> messages = take_messages();
  REQUIRE(messages.size() == 17);
  CHECK(messages[0] == "1000");
  CHECK(messages[1] == "[... 985 causes cut]");
  CHECK(messages[2] == "14");
  CHECK(messages[16] == "0");

  cccl_set_error(kLink, "root");
  for (int i = 0; i < 100'000; ++i) cccl_add_context(std::to_string(i).c_str());
  CHECK(slot().starts_with("root\ncontext: 0\n"));
  CHECK(slot().ends_with("\ncontext: 63\ncontext: [... more context cut]"));

  cccl_set_error(kLink, "root");
  cccl_add_context(std::string(70'000, 'x').c_str());
  CHECK(slot().ends_with("x [... 4464 more bytes cut]"));
}

TEST_CASE("A registered status has its name everywhere", "[kit]") {
  std::string name = "KIT_FIRST";
  REQUIRE(cccl_register_status(6000, name.c_str(), "it came first") == CCCL_SUCCESS);
  const char* kept = cccl_status_name(status(6000));
  name.assign("overwritten");
  CHECK(cccl_register_status(6000, "KIT_FIRST", "ignored") == CCCL_SUCCESS);
  CHECK(cccl_register_status(6001, "KIT_SECOND", nullptr) == CCCL_SUCCESS);
  CHECK(std::string(cccl_status_description(status(6001))) == "KIT_SECOND");

  const auto refusal = [](int value, const char* bad) {
    CHECK(cccl_register_status(value, bad, "") == CCCL_ERROR_INVALID_ARGUMENT);
    CHECK(contains(slot(), "\nhint: "));
    return slot();
  };
  CHECK(contains(refusal(6000, "KIT_OTHER"), "6000 is already KIT_FIRST"));
  CHECK(contains(refusal(4999, "KIT_LOW"), "value is 4999"));
  CHECK(contains(refusal(6002, nullptr), "name is NULL"));
  for (const char* bad : {"", "1ST", "A\"B", "CCCL_ERROR_LINK"}) refusal(6002, bad);
  refusal(6002, std::string(65, 'A').c_str());

  CHECK(std::string(kept) == "KIT_FIRST");
  cccl_set_error(status(6000), nullptr);
  CHECK(slot() == "it came first");
  CHECK(take_json().starts_with(R"({"status":"KIT_FIRST","code":6000,)"));
}

TEST_CASE("Whichever allocation fails, the status is kept", "[kit]") {
  const std::string longest(64, 'K');
  REQUIRE(cccl_register_status(6100, longest.c_str(), std::string(128, 'd').c_str()) == 0);
  REQUIRE(cccl_register_status(6101, "KIT_QUOTED", "a \"quoted\" word") == 0);
  for (const int value : {1007, 6100, 6101, 6102, 7, -2147483647}) {
    for (long count = 0;; ++count) {
      INFO(value << " with " << count << " allocations");
      cccl_set_error(kLink, "the cause");
      REQUIRE(with_allocations(count, [&] { return wrap(status(value), "whole"); }) == value);
      REQUIRE(cccl_get_status() == value);
      if (slot() == "whole\ncaused by: the cause") break;
      // A spare's JSON is that of any other error with its message.
      const std::string message = slot();
      REQUIRE(message.ends_with(" (no memory was left for details)"));
      const std::string json = take_json();
      cccl_set_error(status(value), message.c_str());
      REQUIRE(json == take_json());
    }
  }
  cccl_set_error(status(6100), "whole");
  for (long count = 0; slot() == "whole"; ++count) {
    REQUIRE(with_allocations(count, [] { return cccl_add_context("more"); }) == 6100);
  }
  CHECK(slot() == "whole\ncontext: more");
}

TEST_CASE("Errors made with no memory stay apart, and give their room back", "[kit]") {
  cccl_clear_error();
  const auto make = [](int value) {
    return with_allocations(0, [&] {
      return cccl_error_create(status(value), nullptr, nullptr, nullptr, nullptr, nullptr);
    });
  };
  for (const int first : {10'000, 20'000}) {
    std::vector<cccl_error_t*> held;
    for (int i = 0; i <= 1024; ++i) held.push_back(make(first + i));
    held.push_back(make(kLink));
    for (int i = 0; i < 1024; ++i) REQUIRE(cccl_error_status(held[i]) == first + i);
    CHECK(cccl_error_status(held[1024]) == CCCL_ERROR_OUT_OF_HOST_MEMORY);
    CHECK(cccl_error_status(held[1025]) == kLink);
    for (cccl_error_t* error : held) cccl_error_free(error);
  }
}

TEST_CASE("The log has each failure and each line of context once", "[kit]") {
  const LogFile log;
  const Failures failures;
  cccl_set_error_ex(kLink, "f", nullptr, "%s", "h", nullptr);
  cccl_add_context("c");
  cccl_error_restore(cccl_error_take());
  with_allocations(0, [] { return cccl_set_error(CCCL_ERROR_CUDA, "lost"); });
  CHECK(failures.count == 2);
  const std::string start = "[cccl_c " + std::to_string(getpid()) + "] CCCL_ERROR_";
  CHECK(log.contents() == start + "LINK (1007): f: %s\nhint: h\n" + start +
                              "LINK (1007): context: c\n" + start + "CUDA (1013): " + slot() +
                              '\n');
}

TEST_CASE("A log that cannot be written does no harm", "[kit]") {
  const LogFile log;
  CHECK(survives_logging([] { setenv("CCCL_C_LOG", "/no/such/folder/log", 1); }));
  CHECK(survives_logging([] {
    const rlimit nothing{0, 0};
    setrlimit(RLIMIT_FSIZE, &nothing);
  }));
  CHECK(survives_logging([] {
    int ends[2];
    if (pipe(ends) != 0) _exit(2);
    dup2(ends[1], STDERR_FILENO);
    close(ends[0]);
    setenv("CCCL_C_LOG", "stderr", 1);
  }));
  unlink(log.path().c_str());
  REQUIRE(mkfifo(log.path().c_str(), 0600) == 0);
  CHECK(survives_logging([] {}));
}
