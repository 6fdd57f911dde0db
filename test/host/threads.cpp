// The CPU target's threads: what they must not change, and what they must survive.
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <filesystem>
#include <random>
#include <thread>

#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

constexpr size_t kLarge = 600'011;
const std::vector<std::string> kManyThreads{"OMP_NUM_THREADS=7"};

bool is_sanitized() {
  return dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes") != nullptr;
}

size_t thread_count() {
  const std::filesystem::directory_iterator tasks("/proc/self/task");
  return std::distance(begin(tasks), end(tasks));
}

void run_each_algorithm(size_t n) {
  for (const Algorithm algorithm : kFamilies) {
    const Sample sample(Target::cpu, algorithm, n);
    sample.run_and_verify(Build(sample.call));
  }
}

// The scan of `in`, followed by its sum.
std::vector<float> float_sums(const std::vector<float>& in) {
  std::vector<float> out(in.size() + 1);
  must(cccl_inclusive_scan(in.data(), out.data(), in.size(), CCCL_FLOAT32, CCCL_PLUS, nullptr,
                           nullptr));
  must(cccl_reduce(in.data(), &out.back(), in.size(), CCCL_FLOAT32, CCCL_PLUS, nullptr, nullptr));
  return out;
}

}  // namespace

TEST_CASE("float results do not depend on the number of threads", "[host]") {
  in_child("many", kManyThreads, [] {
    std::mt19937 random(1);
    std::vector<float> in(2'000'003);
    std::ranges::generate(in, [&] { return std::normal_distribution<float>()(random); });
    for (const int rounding : {FE_TONEAREST, FE_UPWARD}) {
      std::fesetround(rounding);
      omp_set_num_threads(1);
      const std::vector<float> alone = float_sums(in);
      for (const int threads : {2, 3, 7, 7}) {
        omp_set_num_threads(threads);
        CAPTURE(rounding, threads);
        CHECK((float_sums(in) == alone));
      }
    }
  });
}

TEST_CASE("long float sums stay accurate, and a scan of positive floats never falls", "[host]") {
  const std::vector<float> in(1 << 24, 0.1F);
  const std::vector<float> out = float_sums(in);
  // One running float is off by 15%.
  const double exact = static_cast<double>(in[0]) * static_cast<double>(in.size());
  CHECK(std::abs(out.back() / exact - 1) < 1e-5);
  CHECK(std::abs(out[in.size() - 1] / exact - 1) < 1e-4);
  CHECK(std::is_sorted(out.begin(), out.end() - 1));
}

TEST_CASE("threads start only for large jobs, and leave when idle", "[host]") {
  in_child("many", kManyThreads, [] {
    std::thread([] {}).join();  // a sanitizer starts its own thread with the first
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    const size_t before = thread_count();
    run_each_algorithm(10'000);
    CHECK(thread_count() <= before);
    for (int round = 0; round < 2; ++round) {
      float_sums(std::vector<float>(kLarge));
      CHECK(thread_count() > before);
#ifdef KMP_VERSION_MAJOR
      // LLVM's runtime keeps a team's threads for the next, so only their leader leaves.
      const size_t staying = before + omp_get_max_threads() - 2;
#else
      const size_t staying = before;
#endif
      while (thread_count() > staying) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  });
}

TEST_CASE("several callers share the threads", "[host]") {
  in_child("many", kManyThreads, [] {
    std::vector<std::string> failures(4);
    std::vector<std::jthread> callers;
    for (std::string& failure : failures) {
      callers.emplace_back([&failure] {
        try {
          run_each_algorithm(kLarge);
        } catch (const std::exception& error) {
          failure = error.what();
        }
      });
    }
    callers.clear();
    CHECK(failures == std::vector<std::string>(4));
  });
}

TEST_CASE("a forked child runs in parallel after its parent did", "[host]") {
  if (is_sanitized()) SKIP("sanitizers cannot start threads in the child of a threaded process");
  in_child("many", kManyThreads, [] {
    run_each_algorithm(kLarge);
    // The program's own team would hang any region that this thread entered in the child.
    int members = 0;
#pragma omp parallel reduction(+ : members)
    ++members;
    CHECK(members == 7);
    CHECK(after_fork([] {
            run_each_algorithm(kLarge);
            return thread_count() > 1 ? "parallel" : "serial";
          }) == "parallel");
  });
}

TEST_CASE("a run succeeds silently when few or no threads can start", "[host]") {
  if (is_sanitized()) SKIP("sanitizers do not work under a limit on address space");
  for (const size_t room : {0, 1, 3}) {
    in_child(std::to_string(room), kManyThreads, [&] {
      constexpr size_t kStack = size_t{1} << 30;
      pthread_attr_t attributes;
      pthread_attr_init(&attributes);
      pthread_attr_setstacksize(&attributes, kStack);
      REQUIRE(pthread_setattr_default_np(&attributes) == 0);
      const size_t used = std::stoull(read_file("/proc/self/statm")) * getpagesize();
      const rlim_t bytes = used + room * kStack + kStack / 2;
      const rlimit limit{bytes, bytes};
      REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
      CHECK(printed_by([] { run_each_algorithm(kLarge); }) == "");
      CHECK(thread_count() <= 1 + room);
    });
  }
}
