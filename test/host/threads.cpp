// The CPU target's threads: what they must not change, and what they must survive.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "host/workload.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"

using namespace cccl_test;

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
    run_each_algorithm(3000);
    CHECK(thread_count() <= before);
    for (int round = 0; round < 2; ++round) {
      float_sums(std::vector<float>(kLarge));
      CHECK(thread_count() > before);
      while (thread_count() > before) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  });
}

TEST_CASE("OpenMP's variables apply without OpenMP, and a bad one is ignored in silence",
          "[host]") {
  cpu_set_t allowed;
  REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  const size_t all = std::min<size_t>(CPU_COUNT(&allowed), 5);
  for (const auto& row : {std::pair<std::string, size_t>{"1", 1},
                          {"3", 3},
                          {" 4,2", 4},
                          {"9", 5},
                          {"", all},
                          {"0", all},
                          {"-3", all},
                          {"3x", all},
                          {"99999999999", all}}) {
    in_child("value " + row.first, {"OMP_NUM_THREADS=" + row.first, "OMP_THREAD_LIMIT=5"}, [&] {
      CHECK(printed_by([&] { CHECK(helpers_after_a_job(row.second - 1) == row.second - 1); }) ==
            "");
      CHECK_FALSE(contains(read_file("/proc/self/maps"), "omp.so"));
    });
  }
}

TEST_CASE("an OpenMP that is loaded later and privately is honoured", "[host]") {
  void* const probe = is_child() ? nullptr : dlopen("libgomp.so.1", RTLD_NOW);
  if (!is_child() && probe == nullptr) SKIP("GCC's OpenMP is not installed");
  in_child("late", {"OMP_NUM_THREADS=2"}, [] {
    CHECK(helpers_after_a_job(1) == 1);
    void* const openmp = dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL);
    reinterpret_cast<void (*)(int)>(dlsym(openmp, "omp_set_num_threads"))(4);
    CHECK(helpers_after_a_job(3) == 3);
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
