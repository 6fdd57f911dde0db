// <cccl/c/error.hpp>.
#include <pthread.h>
#include <unwind.h>

#include <cccl/c/error.hpp>
#include <stdexcept>

#include "kit/kit.hpp"

using namespace kit;
using cccl::c::check;
using cccl::c::error;
using cccl::c::guard;

static_assert(std::is_nothrow_copy_constructible_v<error>);
static_assert(std::is_nothrow_copy_assignable_v<error>);

namespace {

template <class Inner, class Outer>
void nest(const Inner& inner, const Outer& outer) {
  try {
    inner();
  } catch (...) {
    std::throw_with_nested(outer);
  }
}

cccl_status_t fail() { return cccl_set_error_ex(CCCL_ERROR_LINK, "f", "a", "m", "h", nullptr); }

}  // namespace

TEST_CASE("The guard turns any exception into one failure", "[kit]") {
  const Failures failures;
  CHECK(guard("g", [] { throw error(status(7001), std::string("%s {}"), "a", "h"); }) == 7001);
  CHECK(slot() == "g: %s {}\nhint: h");
  CHECK(contains(take_json(), R"("argument":"a")"));
  CHECK(guard("g", [] { throw std::bad_alloc(); }) == CCCL_ERROR_OUT_OF_HOST_MEMORY);
  CHECK(slot().starts_with("g: host memory ran out\nhint: "));
  CHECK(guard("g", [] { throw std::range_error("high"); }) == CCCL_ERROR_INTERNAL);
  CHECK(slot() == "g: high");
  CHECK(guard(nullptr, [] { throw 42; }) == CCCL_ERROR_INTERNAL);
  CHECK(slot() == "an exception of unknown type was thrown");
  CHECK(guard("g", [] { throw error(CCCL_SUCCESS, "no failure"); }) == CCCL_ERROR_INTERNAL);
  _Unwind_Exception foreign{};
  CHECK(guard("g", [&] { _Unwind_RaiseException(&foreign); }) == CCCL_ERROR_INTERNAL);
  CHECK(failures.count == 6);
}

TEST_CASE("The guard's body may return a status", "[kit]") {
  const Failures failures;
  CHECK(guard("g", fail) == CCCL_ERROR_LINK);
  CHECK(guard("g", [] { return CCCL_SUCCESS; }) == CCCL_SUCCESS);
  CHECK(guard("g", [] {}) == CCCL_SUCCESS);
  CHECK(slot() == "f: m\nhint: h");
  CHECK(failures.count == 1);
  // The slot's error is not this status's.
  CHECK(guard("g", [] { return CCCL_ERROR_CUDA; }) == CCCL_ERROR_CUDA);
  CHECK(slot() == std::string("g: ") + cccl_status_description(CCCL_ERROR_CUDA));
}

TEST_CASE("A checked error goes back whole, as often as it is thrown", "[kit]") {
  cccl_error_t* native = cccl_error_from_native(CCCL_DOMAIN_DRIVER, 700);
  const std::string json = cccl_error_json(native);
  cccl_error_restore(native);
  const Failures failures;
  error kept(CCCL_ERROR_LINK, "replaced");
  try {
    check(cccl_get_status());
  } catch (const error& thrown) {
    kept = thrown;
  }
  CHECK(slot().empty());
  for (const long allocations : {-1, 0}) {
    CHECK(with_allocations(allocations, [&] { return guard("g", [&] { throw error(kept); }); }) ==
          CCCL_ERROR_CONTEXT_LOST);
    CHECK(slot() == kept.what());
    CHECK(take_json() == json);
  }
  CHECK(cccl_error_native(kept.get())->code == 700);
  CHECK(failures.count == 0);
}

TEST_CASE("Nested exceptions become causes", "[kit]") {
  const auto body = [middle = std::runtime_error("middle")] {
    nest([&] { nest([] { check(fail()); }, middle); }, error(status(7002), "top"));
  };
  const Failures failures;
  CHECK(guard("g", body) == 7002);
  const std::string whole = "g: top\ncaused by: middle\ncaused by: f: m\n  hint: h";
  CHECK(slot() == whole);
  CHECK(failures.count == 2);

  cccl_clear_error();
  for (long count = 0; slot() != whole; ++count) {
    REQUIRE(with_allocations(count, [&] { return guard("g", body); }) == 7002);
    REQUIRE(cccl_get_status() == 7002);
  }

  std::exception_ptr deep = std::make_exception_ptr(std::runtime_error("root"));
  for (int i = 0; i < 100; ++i) {
    try {
      nest([&] { std::rethrow_exception(deep); }, std::runtime_error("step"));
    } catch (...) {
      deep = std::current_exception();
    }
  }
  guard("g", [&] { std::rethrow_exception(deep); });
  CHECK(slot().starts_with("g: step\ncaused by: [... 85 causes cut]\n"));
  CHECK(slot().ends_with("caused by: root"));
}

TEST_CASE("Thread cancellation passes the guard", "[kit]") {
  const auto body = [](void*) -> void* {
    guard("g", [] {
      pthread_cancel(pthread_self());
      pthread_testcancel();
    });
    return nullptr;
  };
  pthread_t thread{};
  void* result = nullptr;
  REQUIRE(pthread_create(&thread, nullptr, body, nullptr) == 0);
  pthread_join(thread, &result);
  CHECK(result == PTHREAD_CANCELED);
}
