// Threads that build, run, fail and clean up the same builds. Meant for ThreadSanitizer too.
#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"
#include "support/text.hpp"

using namespace cccl_test;

namespace {

constexpr int kThreads = 32;
constexpr int kRounds = 60;

// A build that all threads copy by value, and that any may end or replace at any time.
struct Shared {
  explicit Shared(Algorithm what) : algorithm(what) {}

  Algorithm algorithm;
  cccl_op_t op = sample_op(
      algorithm,
      "if (*a < 0 || *b < 0) throw cccl::error(\"debt {}\", (*a < *b ? *a : *b) / 10000000);");
  std::mutex mutex;
  BuildResult result{};

  BuildResult copy() {
    const std::lock_guard lock(mutex);
    return result;
  }
  BuildResult exchange(BuildResult other) {
    const std::lock_guard lock(mutex);
    return std::exchange(result, other);
  }
};

struct Tally {
  std::atomic<int> right_results = 0;
  std::atomic<int> own_throws = 0;
};

class Worker {
 public:
  Worker(Target target, int number, size_t n, Shared& shared, Tally& tally)
      : number_(number),
        shared_(shared),
        tally_(tally),
        stream_(target),
        sample_(target, shared.algorithm, n, number) {
    sample_.call.op = shared.op;
    sample_.call.stream = stream_;
  }

  void work() {
    std::mt19937 random(number_);
    replace();
    for (int round = 0; round < kRounds; ++round) {
      switch (random() % 12) {
        case 0: end(shared_.copy()); [[fallthrough]];
        case 1: replace(); break;
        case 2: cccl_cache_clear_memory(); break;
        case 3: fail_to_build(); break;
        default: run(random() % 2 == 0);
      }
    }
  }

 private:
  static void expect(const Outcome& outcome, cccl_status_t status, const std::string& part) {
    if (outcome.status == status && contains(outcome.text(), part)) return;
    throw std::runtime_error(fill_in("expected \"$0\", not \"$1\"", {part, outcome.text()}));
  }

  // Whether another thread was first to clean up, which is the one failure that is nobody's fault.
  static bool was_ended(const Outcome& outcome) {
    return outcome.status == CCCL_ERROR_INVALID_BUILD && contains(outcome.text(), "cleaned up");
  }

  void end(BuildResult result) const {
    const Outcome outcome(try_cleanup(&result, shared_.algorithm));
    if (!was_ended(outcome)) expect(outcome, CCCL_SUCCESS, "");
  }

  void replace() {
    BuildResult fresh;
    must(try_build(&fresh, sample_.call));
    end(shared_.exchange(fresh));
  }

  void fail_to_build() const {
    Call call = sample_.call;
    const std::string name = fill_in("thread $0", {number_});
    call.op.name = name.c_str();
    BuildResult result;
    expect(Outcome(try_build(&result, call)), CCCL_ERROR_INVALID_ARGUMENT, name);
  }

  void run(bool throws) {
    const BuildResult build = shared_.copy();
    size_t bytes = 0;
    if (was_ended(Outcome(try_run(build, sample_.call, nullptr, &bytes)))) return;
    const Buffer storage(sample_.call.target, bytes);
    // The other values add up to less than 10^7, so any sum with this one shows the thread's
    // number.
    sample_.set(1000, throws ? -(number_ + 2) * 10'000'000 + 1 : 1);
    sample_.clear_output();
    const Outcome outcome(try_run(build, sample_.call, storage.data(), &bytes));
    if (was_ended(outcome)) return;
    if (throws) {
      expect(outcome, CCCL_ERROR_OPERATOR_FAILED, fill_in("debt -$0\n", {number_ + 1}));
      ++tally_.own_throws;
    } else {
      expect(outcome, CCCL_SUCCESS, "");
      must(cccl_synchronize(stream_));
      sample_.verify();
      ++tally_.right_results;
    }
  }

  int number_;
  Shared& shared_;
  Tally& tally_;
  Stream stream_;
  Sample sample_;
};

}  // namespace

TARGET_TEST("32 threads build, run, fail and clean up shared builds", "[faults][threads]") {
  const Deadline deadline(240);
  std::deque<Shared> shared;
  for (const Algorithm algorithm : affordable(target, builds_with_operators()))
    shared.emplace_back(algorithm);
  Tally tally;
  std::vector<std::string> failures(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int number = 0; number < kThreads; ++number) {
    threads.emplace_back([&, number] {
      try {
        // One of each algorithm is large enough for the CPU to share among its own threads.
        const size_t n = number < std::ssize(shared) ? 140'000 : 3'000 + number;
        Worker(target, number, n, shared.at(number % shared.size()), tally).work();
      } catch (const std::exception& error) {
        failures[number] = error.what();
      }
    });
  }
  threads.clear();
  for (const std::string& failure : failures) CHECK(failure == "");
  CHECK(tally.right_results > kThreads);
  CHECK(tally.own_throws > kThreads);
  for (Shared& one : shared) CHECK(try_cleanup(&one.result, one.algorithm) == CCCL_SUCCESS);
}

TEST_CASE("threads run large jobs of every algorithm side by side", "[faults][threads]") {
  const Deadline deadline(240);
  std::vector<std::future<void>> threads;
  for (const Algorithm algorithm : every_build()) {
    threads.push_back(std::async(std::launch::async, [=] {
      const Sample sample(Target::cpu, algorithm, is_sort(algorithm) ? 200'003 : 600'011);
      sample.run_and_verify(Build(sample.call));
    }));
  }
  for (auto& thread : threads) CHECK_NOTHROW(thread.get());
}

TEST_CASE("a build looks for the toolkit while another thread has loaded a library",
          "[faults][threads]") {
  void* library = dlopen("libanl.so.1", RTLD_NOW);
  REQUIRE(library != nullptr);
  link_map* loaded = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
  std::string path = loaded->l_name;
  dlclose(library);

  Sample sample(Target::cpu, Algorithm::reduce);
  sample.call.op =
      make_op(Code::source, "add", "#include <bitset>\n" + sample_source(Algorithm::reduce));
  // ThreadSanitizer tracks memory in words, so try a path that ends at each place in one.
  for (size_t i = 0; i < sizeof(void*); ++i) {
    path.insert(0, "/");
    std::atomic<bool> is_loaded = false;  // relaxed, to leave the loader's lock the only order
    std::jthread loader([&] {
      library = dlopen(path.c_str(), RTLD_NOW);
      is_loaded.store(true, std::memory_order_relaxed);
    });
    while (!is_loaded.load(std::memory_order_relaxed)) std::this_thread::yield();
    sample.run_and_verify(Build(sample.call));
    loader.join();
    REQUIRE(library != nullptr);
    dlclose(library);
  }
}
