// What only the CPU lets the caller's code do, and how that code is loaded.
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <list>

#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

constexpr size_t kLarge = 600'011;
constexpr int32_t kPoison = -1;

cccl_op_t op_with(Algorithm algorithm, const std::string& before, const std::string& first) {
  return make_op(Code::source, sample_name(algorithm), before + sample_source(algorithm, first));
}

size_t open_files() {
  const std::filesystem::directory_iterator files("/proc/self/fd");
  return std::distance(begin(files), end(files));
}

}  // namespace

TEST_CASE("an exception from a library that the operator calls is its failure", "[host]") {
  for (const Algorithm algorithm : kFamilies) {
    Sample sample(Target::cpu, algorithm, kLarge);
    sample.call.op = op_with(algorithm, "#include <bitset>\n",
                             "if (*a < 0 || *b < 0) (void)std::bitset<1>().test(9);");
    const Build build(sample.call);
    const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
    sample.set(kLarge - 5, -1000000000);
    CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
               Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"bitset"}));
    CHECK(sample.input_intact());
    sample.set(kLarge - 5, 1);
    sample.run_and_verify(build);
  }
}

TEST_CASE("a failure on another thread reaches the caller, even through noexcept", "[host]") {
  in_child("many", {"OMP_NUM_THREADS=4"}, [] {
    for (const Algorithm algorithm : kFamilies) {
      Sample sample(Target::cpu, algorithm, kLarge);
      // The calling thread, which is the process's first, waits until another has got here.
      sample.call.op = op_with(algorithm, R"(
#include <unistd.h>
static int reached;
static void meet() noexcept {
  if (gettid() != getpid()) __atomic_store_n(&reached, 1, __ATOMIC_RELAXED);
  while (!__atomic_load_n(&reached, __ATOMIC_RELAXED)) usleep(100);
  assert(gettid() == getpid());
}
)",
                               "meet();");
      const Build build(sample.call);
      const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
      const Outcome outcome = attempt([&] { return build.start(sample.call, storage); });
      REQUIRE_THAT(outcome, Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"getpid"}));
      CHECK(cccl_error_location(outcome.error.get())->thread != 0);
      CHECK(sample.input_intact());
    }
  });
}

TEST_CASE("OMP_STACKSIZE gives the other threads a larger stack", "[host]") {
  in_child("large", {"OMP_NUM_THREADS=2", "OMP_STACKSIZE=64 M"}, [] {
    Sample sample(Target::cpu, Algorithm::reduce, kLarge);
    sample.call.op = op_with(Algorithm::reduce, R"(
#include <pthread.h>
#include <unistd.h>
static int reached;
static void meet() {
  if (gettid() == getpid()) {
    while (!__atomic_load_n(&reached, __ATOMIC_RELAXED)) usleep(100);
    return;
  }
  pthread_attr_t attributes;
  size_t bytes = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  __atomic_store_n(&reached, 1, __ATOMIC_RELAXED);
  throw cccl::error("{} MiB", bytes >> 20);
}
)",
                             "meet();");
    const Build build(sample.call);
    const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
    CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
               Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"64 MiB"}));
  });
}

TEST_CASE("a thread cancelled inside a sort in place loses no element", "[host]") {
  in_child("alone", {"OMP_NUM_THREADS=1"}, [] {
    Sample sample(Target::cpu, Algorithm::merge_sort, 10'000);
    // These two meet only in the last pass.
    sample.set(0, kPoison);
    sample.set(9'999, kPoison);
    sample.call.out = sample.call.in;
    sample.call.out_items = sample.call.in_items;
    sample.call.op =
        op_with(Algorithm::merge_sort, "#include <pthread.h>\n",
                "if (*a < 0 && *b < 0) pthread_cancel(pthread_self()), pthread_testcancel();");
    const Build build(sample.call);
    const Buffer storage(Target::cpu, build.storage_bytes(sample.call));

    auto start = [&] { (void)build.start(sample.call, storage); };
    pthread_t thread{};
    const auto enter = [](void* action) -> void* {
      (*static_cast<decltype(start)*>(action))();
      return nullptr;
    };
    REQUIRE(pthread_create(&thread, nullptr, enter, &start) == 0);
    void* result = nullptr;
    pthread_join(thread, &result);
    CHECK(result == PTHREAD_CANCELED);

    const auto keys = sample.in.read_as<int32_t>();
    const auto items = sample.in_items.read_as<int32_t>();
    std::vector<int32_t> restored(keys.size(), -2);
    for (size_t i = 0; i < keys.size(); ++i) restored.at(items[i]) = keys[i];
    CHECK((restored == sample.values));
  });
}

TEST_CASE("an operator that ends a thread of the pool fails, and the thread is replaced",
          "[host]") {
  // The calling thread waits until the pool's only thread has ended.
  constexpr const char* kMeet = R"(
#include <pthread.h>
#include <unistd.h>
static int ended;
static void meet() {
  if (gettid() == getpid()) {
    while (!__atomic_load_n(&ended, __ATOMIC_ACQUIRE)) usleep(100);
    return;
  }
  static thread_local struct Last {
    ~Last() { __atomic_store_n(&ended, 1, __ATOMIC_RELEASE); }
  } last;
  $0;
}
)";
  in_child("two", {"OMP_NUM_THREADS=2"}, [] {
    for (const Algorithm algorithm : kFamilies) {
      for (const char* end :
           {"pthread_exit(nullptr)", "pthread_cancel(pthread_self()), pthread_testcancel()"}) {
        Sample sample(Target::cpu, algorithm, kLarge);
        sample.call.op = op_with(algorithm, fill_in(kMeet, {end}), "meet();");
        const Build build(sample.call);
        const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
        CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
                   Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"ended a thread"}));
        CHECK(sample.input_intact());
      }
    }
  });
}

TEST_CASE("each build runs its own code, holds no file and is unloaded", "[host]") {
  in_child("uncached", {"CCCL_C_CACHE=off"}, [] {
    const auto is_mapped = [] { return contains(read_file("/proc/self/maps"), "memfd:cccl_c"); };
    std::list<Build> builds;
    Sample sample(Target::cpu, Algorithm::reduce, 1);
    sample.call.op = sample_op(Algorithm::reduce);
    sample.run_and_verify(Build(sample.call));  // the helper's socket stays open
    const size_t files = open_files();
    for (int answer = 0; answer < 4; ++answer) {
      sample.call.op = sample_op(Algorithm::reduce, fill_in("*result = $0; return;", {answer}));
      builds.emplace_back(sample.call).run(sample.call);
      CHECK(sample.out.read_as<int32_t>()[0] == answer);
      if (answer == 1) builds.pop_back();
    }
    CHECK(open_files() == files);
    CHECK(is_mapped());
    builds.clear();
    CHECK_FALSE(is_mapped());
  });
}

TEST_CASE("code that cannot be loaded says why, and loads later", "[host]") {
  in_child("uncached", {"CCCL_C_CACHE=off"}, [] {
    Sample sample(Target::cpu, Algorithm::reduce);
    sample.call.op = sample_op(Algorithm::reduce);
    Build build(Algorithm::reduce);
    must(try_compile(&build.result, sample.call));

    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny{100, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tiny);
    const Outcome outcome(try_load(&build.result, Algorithm::reduce));
    setrlimit(RLIMIT_FSIZE, &usual);
    CHECK_THAT(outcome, Fails(CCCL_ERROR_TOOLCHAIN).saying({"from memory", "from /tmp", "TMPDIR"}));

    must(try_load(&build.result, Algorithm::reduce));
    sample.run_and_verify(build);
  });
}
