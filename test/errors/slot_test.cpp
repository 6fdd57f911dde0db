// The per-thread slot and the observer.
#include <pthread.h>

#include <future>
#include <set>

#include "errors/trial.hpp"

using namespace cccl_test;

namespace {

constexpr cccl_status_t kStatus = CCCL_ERROR_INVALID_ARGUMENT;

std::string slot() { return cccl_get_error(); }

cccl_status_t fail() { return cccl_device_reduce_cleanup(nullptr); }

class Observer {
 public:
  explicit Observer(std::function<void(const cccl_error_t*)> function)
      : function_(std::move(function)) {
    cccl_set_error_callback([](const cccl_error_t* error,
                               void* self) { static_cast<Observer*>(self)->function_(error); },
                            this);
  }
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  ~Observer() { cccl_set_error_callback(nullptr, nullptr); }

 private:
  std::function<void(const cccl_error_t*)> function_;
};

}  // namespace

TEST_CASE("Every status has its own name and description", "[slot][cpu]") {
  std::set<std::string> texts{cccl_status_name(CCCL_SUCCESS),
                              cccl_status_description(CCCL_SUCCESS)};
  for (int value = 1001; value <= CCCL_ERROR_CANCELLED; ++value) {
    const auto status = static_cast<cccl_status_t>(value);
    CHECK(std::string(cccl_status_name(status)).starts_with("CCCL_ERROR_"));
    CHECK(texts.insert(cccl_status_name(status)).second);
    CHECK(texts.insert(cccl_status_description(status)).second);
  }
  for (const int value : {-1, 1, 999, 1000, 5000}) {
    CHECK(contains(cccl_status_name(static_cast<cccl_status_t>(value)), "UNKNOWN"));
    CHECK_FALSE(texts.contains(cccl_status_description(static_cast<cccl_status_t>(value))));
  }
}

TEST_CASE("Failure replaces the slot and success leaves it", "[slot][cpu]") {
  cccl_clear_error();
  CHECK(slot().empty());
  CHECK(cccl_get_status() == CCCL_SUCCESS);
  CHECK(cccl_set_error(CCCL_ERROR_LINK, "first") == CCCL_ERROR_LINK);
  CHECK(fail() == kStatus);
  const char* text = cccl_get_error();
  CHECK(slot().starts_with("cccl_device_reduce_cleanup: build is NULL\nhint: "));

  const Sample sample(Target::cpu, Algorithm::merge_sort);
  sample.run_and_verify(Build(sample.call));
  CHECK(cccl_get_status() == kStatus);
  CHECK(static_cast<const void*>(cccl_get_error()) == text);
  CHECK(static_cast<const void*>(cccl_serialization_last_error()) == text);

  CHECK(cccl_set_error(CCCL_SUCCESS, "ignored") == CCCL_SUCCESS);
  CHECK(slot().empty());
}

TEST_CASE("The setters take NULL and the slot's own text", "[slot][cpu]") {
  const std::string text(300, 'x');
  cccl_set_error(kStatus, text.c_str());
  cccl_set_error(CCCL_ERROR_LINK, cccl_get_error());
  CHECK(slot() == text);
  CHECK(cccl_set_errorf(kStatus, "%s, %d, %s", cccl_get_error(), 7, cccl_get_error()) == kStatus);
  CHECK(slot() == text + ", 7, " + text);
  cccl_set_error(kStatus, nullptr);
  CHECK(slot() == cccl_status_description(kStatus));
}

TEST_CASE("Messages stay text and become valid UTF-8", "[slot][cpu]") {
  const std::string bad = "\xEF\xBF\xBD";
  const std::pair<std::string, std::string> rows[] = {
      {"100%s %n {} {0}", "100%s %n {} {0}"},
      {"größer 日本 \xF0\x9F\x98\x80", "größer 日本 \xF0\x9F\x98\x80"},
      {"caf\xE9!", "caf" + bad + "!"},
      {"cut \xE6", "cut " + bad},
      {"overlong \xC0\xAF", "overlong " + bad + bad},
      {"surrogate \xED\xA0\x80", "surrogate " + bad + bad + bad},
  };
  for (const auto& [given, kept] : rows) {
    cccl_set_error(kStatus, given.c_str());
    CHECK(slot() == kept);
  }
}

TEST_CASE("A long message is whole or cut with a mark", "[slot][cpu]") {
  const std::string megabyte(1 << 20, 'x');
  cccl_set_errorf(kStatus, "%s", megabyte.c_str());
  CHECK((slot() == megabyte));
  cccl_set_error(kStatus, std::string(20 << 20, 'x').c_str());
  CHECK(slot().size() < 5 << 20);
  CHECK(contains(slot().substr(slot().size() - 80), "cut"));
}

TEST_CASE("Each thread has its own slot and take carries an error across", "[slot][cpu]") {
  cccl_set_error(CCCL_ERROR_LINK, "mine");
  std::string seen_at_first = "?";
  std::string seen_after_take = "?";
  cccl_error_t* error = std::async(std::launch::async, [&] {
                          seen_at_first = slot();
                          fail();
                          cccl_error_t* taken = cccl_error_take();
                          seen_after_take = slot();
                          return taken;
                        }).get();
  CHECK(seen_at_first.empty());
  CHECK(seen_after_take.empty());
  CHECK(slot() == "mine");

  const std::string text = cccl_error_text(error);
  cccl_error_restore(error);
  CHECK(cccl_get_status() == kStatus);
  CHECK(slot() == text);
  cccl_error_restore(nullptr);
  CHECK(cccl_error_take() == nullptr);
  cccl_error_free(nullptr);
}

TEST_CASE("The observer sees each failure once on the failing thread", "[slot][cpu]") {
  std::vector<std::string> seen;
  pthread_t thread{};
  {
    const Observer observer([&](const cccl_error_t* error) {
      seen.emplace_back(cccl_error_function(error));
      thread = pthread_self();
    });
    const pthread_t failing = std::async(std::launch::async, [] {
                                fail();
                                return pthread_self();
                              }).get();
    CHECK(pthread_equal(thread, failing) != 0);
    must(cccl_synchronize(nullptr));
  }
  fail();
  CHECK(seen == std::vector<std::string>{"cccl_device_reduce_cleanup"});
}

TEST_CASE("An observer that reads the slot gets this failure", "[slot][cpu]") {
  cccl_set_error(CCCL_ERROR_LINK, "earlier");
  std::string seen;
  const Observer observer([&](const cccl_error_t*) { seen = slot(); });
  fail();
  CHECK(seen == slot());
  CHECK(contains(seen, "build is NULL"));
}

TEST_CASE("An observer that fails or throws cannot hide the error", "[slot][cpu]") {
  int calls = 0;
  const Observer observer([&](const cccl_error_t*) {
    ++calls;
    cccl_device_scan_cleanup(nullptr);
    cccl_clear_error();
    throw 42;
  });
  CHECK_THAT(attempt(fail), invalid("build").in("cccl_device_reduce_cleanup"));
  CHECK(calls == 1);
}

TEST_CASE("Thread cancellation unwinds through a call", "[slot][cpu]") {
  {
    const Observer observer([](const cccl_error_t*) {
      pthread_cancel(pthread_self());
      pthread_testcancel();
    });
    const auto body = [](void*) -> void* {
      fail();
      return nullptr;
    };
    pthread_t thread{};
    void* result = nullptr;
    REQUIRE(pthread_create(&thread, nullptr, body, nullptr) == 0);
    pthread_join(thread, &result);
    CHECK(result == PTHREAD_CANCELED);
  }
  CHECK_THAT(attempt(fail), invalid("build"));
}
