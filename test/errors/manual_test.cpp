// Keeps docs/errors.md true: each message in it is provoked here.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <new>
#include <utility>

#include "model/limits.hpp"
#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

// Called once, by this thread's next allocation.
thread_local void (*sabotage)() = nullptr;

}  // namespace

// All unaligned forms, so that a sanitizer's own never pair with these.
void* operator new(size_t size, const std::nothrow_t&) noexcept { return std::malloc(size + 1); }
void* operator new(size_t size) {
  if (sabotage != nullptr) std::exchange(sabotage, nullptr)();
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { operator delete(memory); }

namespace {

Outcome at_build(const std::function<void(Call&)>& spoil) {
  Sample sample(Target::cpu, Algorithm::reduce);
  spoil(sample.call);
  Build build(Algorithm::reduce);
  return attempt([&] {
    const cccl_status_t status = try_build(&build.result, sample.call);
    sabotage = nullptr;
    return status;
  });
}

Outcome at_run(Algorithm algorithm, const std::string& first,
               const std::function<void(Call&, Build&, size_t& bytes)>& spoil) {
  Sample sample(Target::cpu, algorithm, 100'000);
  if (!first.empty()) sample.call.op = sample_op(algorithm, first);
  Build build(sample.call);
  const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
  size_t bytes = storage.size();
  spoil(sample.call, build, bytes);
  return attempt([&] { return try_run(build.result, sample.call, storage.data(), &bytes); });
}

Outcome sabotaged(void (*how)()) {
  int32_t keys[] = {3, 1, 2};
  return attempt([&] {
    sabotage = how;
    return cccl_merge_sort(keys, CCCL_INT32, nullptr, 0, 3, CCCL_LESS, nullptr);
  });
}

Outcome native(int code) {
  cccl_error_restore(cccl_error_from_native(CCCL_DOMAIN_RUNTIME, code));
  return Outcome(cccl_get_status());
}

std::vector<Outcome> examples() {
  const auto as_is = [](Call&, Build&, size_t&) {};
  const auto strict = [&] {
    const CheckMode mode(CCCL_CHECK_STRICT);
    return at_run(Algorithm::merge_sort, "if (*a == *b) { *result = true; return; }", as_is);
  };
  return {
      at_run(Algorithm::reduce, "", [](Call& call, Build&, size_t&) { call.in.state = nullptr; }),
      at_run(Algorithm::reduce, "",
             [](Call& call, Build&, size_t&) { call.in.value_type.type = CCCL_FLOAT32; }),
      at_run(Algorithm::reduce, "",
             [](Call& call, Build& build, size_t&) {
               BuildResult copy = build.result;
               try_cleanup(&copy, call.algorithm);
             }),
      at_run(Algorithm::merge_sort, "", [](Call&, Build&, size_t& bytes) { bytes = 4096; }),
      at_build([](Call& call) { call.in.value_type = cccl_make_struct_type(8192, 8); }),
      at_build([](Call& call) {
        call.cc_major = 9;
        call.op = sample_op(call.algorithm, "Flaot sum = *a + *b;");
      }),
      at_build([](Call& call) {
        call.cc_major = 9;
        call.op = sample_op(call.algorithm);
        call.op.code_type = CCCL_OP_LTOIR;
      }),
      at_run(Algorithm::inclusive_scan,
             R"(if (*a + *b > 1000000) throw std::overflow_error("balance overflowed");)", as_is),
      strict(),
      sabotaged([] { throw std::bad_alloc(); }),
      native(2),
      at_build([](Call& call) { call.cc_major = CCCL_CC_CURRENT; }),
      [] {
        setenv("CCCL_C_CXX", "/usr/bin/g++-99", 1);
        return at_build([](Call& call) { call.op = sample_op(call.algorithm); });
      }(),
      native(400),
      native(700),
      attempt([] { return cccl_serialization_validate_blob("not a build at all", 18); }),
      sabotaged([] { throw 42; }),
      at_run(Algorithm::merge_sort, "",
             [](Call&, Build&, size_t&) {
               cccl_set_cancel_callback({[](void*) { return 1; }, nullptr});
             }),
  };
}

// Sizes and thread numbers depend on the machine.
std::string without_numbers(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c >= '0' && c <= '9'; }, '#');
  const auto repeats =
      std::ranges::unique(text, [](char a, char b) { return a == '#' && b == '#'; });
  text.erase(repeats.begin(), repeats.end());
  return text;
}

std::string manual() { return read_file(source_path("docs/errors.md")); }

std::string section(const std::string& page, const std::string& heading) {
  const size_t start = page.find("# " + heading + '\n');
  return start == std::string::npos ? "" : page.substr(start, page.find("\n#", start) - start);
}

}  // namespace

TEST_CASE("The manual shows a real message for each status", "[cpu]") {
  in_child(
      "no driver", {"CCCL_C_DRIVER_LIBRARY=/usr/lib/libcuda.so.1.gone", "CCCL_C_CACHE=off"}, [] {
        const std::vector<Outcome> outcomes = examples();
        for (const Outcome& outcome : outcomes) {
          INFO(outcome);
          CHECK(contains(without_numbers(section(manual(), cccl_status_name(outcome.status))),
                         without_numbers("```text\n" + outcome.text() + "\n```")));
        }
        for (int value = 1001;; ++value) {
          const auto status = static_cast<cccl_status_t>(value);
          if (contains(cccl_status_name(status), "UNKNOWN")) break;
          INFO(cccl_status_name(status));
          CHECK(std::ranges::count(outcomes, status, &Outcome::status) != 0);
          CHECK(
              contains(section(manual(), cccl_status_name(status)), fill_in("Value $0.", {value})));
        }
      });
}

TEST_CASE("The manual states the limits", "[cpu]") {
  namespace limits = cccl_c::limits;
  const std::string table = section(manual(), "Limits");
  for (const std::string& row : {
           fill_in("| Size of an element | $0 bytes |", {limits::kElementBytes}),
           fill_in("| Size of a state | $0 bytes |", {limits::kStateBytes}),
           fill_in("| Alignment | $0 bytes |", {limits::kAlignment}),
           fill_in("| Length of a name | $0 bytes |", {limits::kNameBytes}),
           fill_in("| One piece of source or LTO-IR | $0 MiB |", {limits::kCodeBytes >> 20}),
           fill_in("| Flags, include folders or extra pieces | $0 each |", {limits::kListLength}),
           fill_in("| Nesting of `(` and `[` | $0,000 |", {limits::kParenthesisDepth / 1000}),
           fill_in("| Nesting of `{` | $0,000 |", {limits::kBraceDepth / 1000}),
           fill_in("| Number of items | 2^$0 |", {std::countr_zero(limits::kItems)}),
       }) {
    INFO(row);
    CHECK(contains(table, row));
  }
}

TEST_CASE("An exception of any type becomes a status", "[cpu]") {
  CHECK_THAT(sabotaged([] { throw 42; }), Fails(CCCL_ERROR_INTERNAL).in("cccl_merge_sort"));
  CHECK_THAT(sabotaged([] { throw std::logic_error("from a hook"); }),
             Fails(CCCL_ERROR_INTERNAL).saying({"from a hook"}));
}
